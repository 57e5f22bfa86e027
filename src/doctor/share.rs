//! Which GPUs this process was meant to have. Rules look for causes only where one is missing.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use super::experiments::is_gpu;
use super::gpu::Gpu;
use super::node::Denial;
use super::system::System;
use super::vendor::{Vendor, is_before_gen8, is_before_opencl};
use crate::catalog::{CL_DEVICE_HOST_UNIFIED_MEMORY, CL_DEVICE_VENDOR_ID};
use crate::snapshot::{DeviceList, PciAddress, Platform, Subject};

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Found,
    /// Meant for this process, and listed by no driver.
    Missing,
    /// Kept from this process on purpose, for this reason.
    Withheld(&'static str),
    /// Left out by this variable.
    Filtered(&'static str),
    /// Nothing maintained serves it.
    Outdated,
    /// An integrated GPU without a driver, beside a discrete one that works.
    Spare,
    /// A server's display chip, one from before OpenCL, or one of an unknown vendor.
    Ignored,
}

pub struct Evidence<'a> {
    pub system: &'a System,
    /// Those of every experiment.
    pub platforms: Vec<&'a Platform>,
    pub variables: &'a BTreeMap<&'static str, OsString>,
    /// The vendors whose own driver is registered.
    pub registered: Vec<Vendor>,
}

impl Evidence<'_> {
    /// One for each of the system's GPUs.
    pub fn standings(&self) -> Vec<Standing> {
        let gpus = &self.system.gpus;
        let first = |gpu: &Gpu| match gpu.vendor {
            None => Standing::Ignored,
            Some(Vendor::Amd) if is_before_opencl(gpu.device_id) => Standing::Ignored,
            _ if gpu.is_reserved => Standing::Withheld("reserved for a guest, or excluded"),
            _ => Standing::Missing,
        };
        let mut standings = Vec::from_iter(gpus.iter().map(first));
        // With no GPU at all, a container or a job was most likely started wrongly.
        let has_share = self.devices().next().is_some()
            || gpus.iter().any(|gpu| first(gpu) == Standing::Missing && self.system.can_reach(gpu));

        for vendor in Vendor::ALL {
            let is_own = |(gpu, standing): &(&Gpu, &mut Standing)| {
                gpu.vendor == Some(vendor) && **standing == Standing::Missing
            };
            let mut own = Vec::from_iter(gpus.iter().zip(&mut standings).filter(is_own));
            let listed = self.mark_found(vendor, &mut own);
            for (gpu, standing) in own.iter_mut().filter(|(_, s)| **s == Standing::Missing) {
                let barrier = self.barrier(gpu).filter(|_| has_share).map(Standing::Withheld);
                **standing = barrier.or(self.lack_of_use(gpu, vendor)).unwrap_or(Standing::Missing);
            }
            own.retain(|(_, standing)| !matches!(standing, Standing::Withheld(_)));
            if listed > 0 || self.registered.contains(&vendor) {
                self.mark_filtered(vendor, &mut own, listed);
            }
        }
        standings
    }

    fn devices(&self) -> impl Iterator<Item = Subject<'_>> {
        self.platforms.iter().flat_map(|platform| gpus_of(platform))
    }

    /// Returns how many of the vendor's devices there are.
    fn mark_found(&self, vendor: Vendor, own: &mut [(&Gpu, &mut Standing)]) -> usize {
        let is_own = |device: &Subject| {
            let maker = device.number(CL_DEVICE_VENDOR_ID).and_then(Vendor::of_id);
            let is_on_bus =
                self.system.gpus.iter().any(|gpu| maker.is_some() && gpu.vendor == maker);
            if vendor == Vendor::Board { !is_on_bus } else { maker == Some(vendor) }
        };
        let (mut found, mut cards, mut devices) = (BTreeSet::new(), 0, 0);
        for platform in &self.platforms {
            let listed = Vec::from_iter(gpus_of(platform).filter(is_own));
            let (mut placed, mut unplaced) = (BTreeSet::new(), 0);
            for address in listed.iter().map(|device| device.stated_address()) {
                let fitting =
                    (0..own.len()).filter(|&i| address.is_some_and(|at| is_at(own[i].0, at)));
                // Slices of one card share its address. Without a domain, several cards may.
                match fitting
                    .min_by_key(|&i| (placed.contains(&i), !self.system.can_reach(own[i].0)))
                {
                    Some(index) => _ = placed.insert(index),
                    None => unplaced += 1,
                }
            }
            (cards, devices) = (cards.max(placed.len() + unplaced), devices.max(listed.len()));
            found.extend(placed);
        }
        // A driver may give no address, or not the bus's. Those within reach are then taken for it.
        let mut order = Vec::from_iter(0..own.len());
        order.sort_by_key(|i| (!found.contains(i), !self.system.can_reach(own[*i].0)));
        order.truncate(cards.max(found.len()));
        order.into_iter().for_each(|index| *own[index].1 = Standing::Found);
        devices.max(found.len())
    }

    /// What keeps this process from the GPU by design.
    fn barrier(&self, gpu: &Gpu) -> Option<&'static str> {
        let confinement = &self.system.confinement;
        // On a host the kernel makes each render node itself, while NVIDIA's are made on demand.
        let was_removed = gpu.vendor != Some(Vendor::Nvidia) && gpu.node.is_some();
        match self.system.node_of(gpu).map(|node| node.denial) {
            None if confinement.is_container || was_removed => {
                Some("not passed into this container")
            }
            Some(Some(_)) if confinement.is_job => Some("outside this job's share"),
            Some(Some(Denial::Policy)) => Some("outside this process's cgroup or policy"),
            _ => None,
        }
    }

    /// Why nobody would expect a driver for it.
    fn lack_of_use(&self, gpu: &Gpu, vendor: Vendor) -> Option<Standing> {
        let is_discrete = |device: Subject| device.number(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(0);
        match vendor {
            Vendor::Intel if is_before_gen8(gpu.device_id) => Some(Standing::Outdated),
            _ if self.registered.contains(&vendor) => None,
            Vendor::Board if gpu.render_node.is_some() && gpu.mesa_driver().is_none() => {
                Some(Standing::Outdated)
            }
            _ if vendor.is_integrated(gpu.device_id) && self.devices().any(is_discrete) => {
                Some(Standing::Spare)
            }
            _ => None,
        }
    }

    /// As many GPUs as the narrowest filter names must be there, and no others need be.
    fn mark_filtered(&self, vendor: Vendor, own: &mut [(&Gpu, &mut Standing)], listed: usize) {
        let gpus = Vec::from_iter(own.iter().map(|(gpu, _)| *gpu));
        let value = |name| Some(self.variables.get(name)?.to_string_lossy().into_owned());
        // As in radeonsi:0,2.
        let rusticl = value("RUSTICL_ENABLE").and_then(|value| {
            let (_, numbers) = value.split_once(&format!("{}:", gpus.first()?.mesa_driver()?))?;
            Some(("RUSTICL_ENABLE", numbers.to_owned()))
        });
        let set = vendor.filters().iter().filter_map(|&name| Some((name, value(name)?)));
        let set = Vec::from_iter(set.chain(rusticl));
        let grants = set.iter().filter_map(|(name, value)| Some((*name, granted(value, &gpus)?)));
        // Slurm sets every vendor's variable, which hides the GPUs of the others.
        let is_other_kind = self.system.confinement.is_job && self.devices().next().is_some();
        let (name, granted) = match (grants.min_by_key(|(_, granted)| granted.len()), set.first()) {
            (_, Some((name, _))) if listed == 0 && is_other_kind => (*name, Vec::new()),
            (Some((name, granted)), _) if listed > 0 || !granted.is_empty() => (name, granted),
            _ => return,
        };
        let mut absent = Vec::from_iter((0..own.len()).filter(|&i| *own[i].1 == Standing::Missing));
        absent.sort_by_cached_key(|&index| !granted.contains(&Some(index)));
        for index in absent.into_iter().skip(granted.len().saturating_sub(listed)) {
            *own[index].1 = Standing::Filtered(name);
        }
    }
}

fn gpus_of(platform: &Platform) -> impl Iterator<Item = Subject<'_>> {
    platform.listed(DeviceList::Online).map(|(_, device)| device).filter(|&device| is_gpu(device))
}

fn is_at(gpu: &Gpu, address: PciAddress) -> bool {
    PciAddress::parse(&gpu.address)
        .is_some_and(|own| own == PciAddress { domain: address.domain.or(own.domain), ..address })
}

/// The GPUs that a filter names, by index where that can be told. Like the drivers, it stops at an
/// entry that is no number or UUID. `None` if the first is such.
pub fn granted(value: &str, gpus: &[&Gpu]) -> Option<Vec<Option<usize>>> {
    let entry = |entry: &str| match entry.split('.').next()?.parse() {
        Ok(index) => Some(Some(index)),
        Err(_) if entry.starts_with("GPU-") || entry.starts_with("MIG-") => Some(
            gpus.iter().position(|gpu| gpu.uuid.as_ref().is_some_and(|u| u.starts_with(entry))),
        ),
        Err(_) => None,
    };
    // A process gets only one MIG slice.
    let most = if value.starts_with("MIG-") { 1 } else { usize::MAX };
    let mut granted = Vec::from_iter(value.split(',').map(str::trim).map_while(entry).take(most));
    granted.first()?;
    let mut seen = BTreeSet::new();
    granted.retain(|index| index.is_none_or(|index| index < gpus.len() && seen.insert(index)));
    Some(granted)
}
