//! Which GPUs this process was meant to have. Causes are looked for only where one is missing.

use std::collections::BTreeSet;

use super::filters::{self, Grant, Mistake, Slot};
use super::host::{Denial, Environment, Gpu, System};
use super::knowledge::chips::{NVIDIA_SEVERAL_INSTANCES, Support};
use super::knowledge::variables::RUSTICL_ENABLE;
use super::knowledge::vendors::Vendor;
use super::trials::{Device, Platform};

/// The most that one of AMD's cards can have.
const PARTITIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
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

#[derive(Default)]
pub struct Shares {
    /// One for each of the system's GPUs.
    pub standings: Vec<Standing>,
    /// The filters that account for a vendor's missing GPUs.
    pub mistakes: Vec<(Vendor, Mistake)>,
}

pub struct Evidence<'a> {
    pub system: &'a System,
    /// Those of each driver alone, and of all together.
    pub platforms: Vec<&'a Platform>,
    pub environment: &'a Environment,
    /// The vendors whose own driver is registered.
    pub registered: Vec<Vendor>,
}

/// One of a vendor's GPUs, while its standing is being decided.
struct Card<'a> {
    gpu: &'a Gpu,
    standing: &'a mut Standing,
}

impl Card<'_> {
    fn is_missing(&self) -> bool {
        *self.standing == Standing::Missing
    }
}

impl Evidence<'_> {
    pub fn shares(&self) -> Shares {
        let gpus = &self.system.gpus;
        let mut standings: Vec<Standing> = gpus.iter().map(first_standing).collect();
        let mut mistakes = Vec::new();
        // With no GPU at all, a container or a job was most likely started wrongly.
        let has_share = self.devices().next().is_some()
            || gpus
                .iter()
                .any(|g| first_standing(g) == Standing::Missing && self.system.can_reach(g));

        for vendor in Vendor::ALL {
            let pairs = gpus.iter().zip(&mut standings);
            let mut cards: Vec<Card> =
                pairs.map(|(gpu, standing)| Card { gpu, standing }).collect();
            cards.retain(|card| card.gpu.is_of(vendor) && card.is_missing());
            let listed = self.mark_found(vendor, &mut cards);
            for card in cards.iter_mut().filter(|card| card.is_missing()) {
                if has_share && let Some(reason) = self.barrier(card.gpu) {
                    *card.standing = Standing::Withheld(reason);
                } else if let Some(standing) = self.lack_of_use(card.gpu, vendor) {
                    *card.standing = standing;
                }
            }
            cards.retain(|card| !matches!(card.standing, Standing::Withheld(_)));
            if listed > 0 || self.registered.contains(&vendor) {
                let mistake = self.mark_filtered(vendor, &mut cards, listed);
                mistakes.extend(mistake.map(|mistake| (vendor, mistake)));
            }
            if listed == 1 {
                self.mark_hidden_by_mig(&mut cards);
            }
        }
        Shares { standings, mistakes }
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.platforms.iter().flat_map(|platform| &platform.devices).filter(|d| d.key.is_gpu)
    }

    fn is_of(&self, device: &Device, vendor: Vendor) -> bool {
        if !device.key.is_gpu {
            return false;
        }
        match (vendor, device.key.vendor) {
            (Vendor::Board, Some(maker)) => !self.system.gpus.iter().any(|gpu| gpu.is_of(maker)),
            (Vendor::Board, None) => true,
            (_, maker) => maker == Some(vendor),
        }
    }

    /// Returns how many of the vendor's devices there are.
    fn mark_found(&self, vendor: Vendor, cards: &mut [Card]) -> usize {
        let mut found = BTreeSet::new();
        let (mut most_cards, mut most_devices) = (0, 0);
        for platform in &self.platforms {
            let mut placed = BTreeSet::new();
            let (mut devices, mut unplaced) = (0, 0);
            for device in platform.devices.iter().filter(|device| self.is_of(device, vendor)) {
                devices += 1;
                match self.place(device, cards, &placed) {
                    Some(index) => _ = placed.insert(index),
                    None => unplaced += 1,
                }
            }
            most_cards = most_cards.max(placed.len() + unplaced);
            most_devices = most_devices.max(devices);
            found.extend(placed);
        }
        // A driver may give no address, or not the bus's. Those within reach are then taken for it.
        let mut order: Vec<usize> = (0..cards.len()).collect();
        order.sort_by_key(|i| (!found.contains(i), !self.system.can_reach(cards[*i].gpu)));
        for &index in order.iter().take(most_cards.max(found.len())) {
            *cards[index].standing = Standing::Found;
        }
        most_devices.max(found.len())
    }

    /// Slices of one card share its address. Without a domain, several cards may.
    fn place(&self, device: &Device, cards: &[Card], placed: &BTreeSet<usize>) -> Option<usize> {
        let address = device.key.address?;
        let mut fitting: Vec<usize> = (0..cards.len()).collect();
        fitting.retain(|&index| cards[index].gpu.is_at(address));
        if address.function > 0 {
            // A virtual function is on the bus itself. A partition is not, and adds no card.
            let ending = format!(".{}", address.function);
            let own = fitting.iter().find(|&&index| cards[index].gpu.address.ends_with(&ending));
            let begun = fitting.iter().find(|index| placed.contains(index));
            if let Some(&index) = own.or(begun) {
                return Some(index);
            }
        }
        let fitting = fitting.into_iter();
        fitting.min_by_key(|&i| (placed.contains(&i), !self.system.can_reach(cards[i].gpu)))
    }

    /// What keeps this process from the GPU by design.
    fn barrier(&self, gpu: &Gpu) -> Option<&'static str> {
        let confinement = &self.system.confinement;
        // On a host the kernel makes each render node itself, while NVIDIA's are made on demand.
        let was_removed = gpu.driver() != "nvidia" && gpu.node.is_some();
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
        if gpu.support() == Some(Support::Outdated) {
            return Some(Standing::Outdated);
        }
        if self.registered.contains(&vendor) {
            return None;
        }
        if gpu.render_node.is_some()
            && vendor == Vendor::Board
            && gpu.mesa_drivers().is_empty()
            && gpu.own_driver().is_none()
        {
            return Some(Standing::Outdated);
        }
        if !gpu.is_discrete() && self.devices().any(|device| device.is_discrete) {
            return Some(Standing::Spare);
        }
        None
    }

    /// As many GPUs as the filters were meant to leave must be there, and no others need be.
    fn mark_filtered(&self, vendor: Vendor, cards: &mut [Card], listed: usize) -> Option<Mistake> {
        let mut grant = self.grant(vendor, cards)?;
        // Slurm sets every vendor's variable, which hides the GPUs of the others.
        let has_other_kind = self.system.confinement.is_job && self.devices().next().is_some();
        if listed == 0 && has_other_kind {
            grant.meant.clear();
        } else if listed > grant.left {
            // The driver counts otherwise than we do, as when its cards have partitions that we cannot see.
            let mistake = grant.mistake.take();
            if mistake.is_some_and(|mistake| !mistake.entry.starts_with(|c: char| c.is_numeric())) {
                return None;
            }
            grant.meant.truncate(listed);
        }
        let mut absent: Vec<usize> = (0..cards.len()).filter(|&i| cards[i].is_missing()).collect();
        absent.sort_by_key(|&index| !grant.meant.contains(&Some(index)));
        for index in absent.into_iter().skip(grant.meant.len().saturating_sub(listed)) {
            *cards[index].standing = Standing::Filtered(grant.name);
        }
        if listed < grant.meant.len() { grant.mistake } else { None }
    }

    fn grant(&self, vendor: Vendor, cards: &[Card]) -> Option<Grant> {
        let gpus: Vec<&Gpu> = cards.iter().map(|card| card.gpu).collect();
        let mut slots: Vec<Slot> = (0..gpus.len()).map(Some).collect();
        if self.has_partitions(&gpus) {
            slots = vec![None; gpus.len() * PARTITIONS];
        }
        if let Some(grant) =
            filters::grant(self.environment, vendor.filters(), &gpus, slots.clone())
        {
            return Some(grant);
        }
        // As in radeonsi:0,2.
        let prefix = format!("{}:", gpus.first()?.mesa_drivers().first()?);
        let value = self.environment.text(RUSTICL_ENABLE)?;
        let numbers = value.split_once(&prefix)?.1.split(',');
        let numbers: Vec<&str> = numbers.take_while(|word| word.parse::<u32>().is_ok()).collect();
        let environment = [(RUSTICL_ENABLE, numbers.join(","))].into_iter().collect();
        let grant = filters::grant(&environment, &[RUSTICL_ENABLE], &gpus, slots)?;
        Some(Grant { mistake: None, ..grant })
    }

    /// A filter then counts partitions, and not cards.
    fn has_partitions(&self, gpus: &[&Gpu]) -> bool {
        let mut addresses = self.devices().filter_map(|device| device.key.address);
        addresses.any(|address| {
            let mut cards = gpus.iter().filter(|gpu| gpu.is_at(address)).peekable();
            address.function > 0
                && cards.peek().is_some()
                && cards.all(|g| g.address.ends_with(".0"))
        })
    }

    /// Beside a MIG instance, an older driver gives a process nothing else.
    fn mark_hidden_by_mig(&self, cards: &mut [Card]) {
        let branch =
            self.system.nvidia_module.as_ref().and_then(|v| v.split('.').next()?.parse().ok());
        let gives_several = branch.is_some_and(|branch: u32| branch >= NVIDIA_SEVERAL_INSTANCES);
        if gives_several || !cards.iter().any(|card| card.gpu.has_mig_instance) {
            return;
        }
        for card in cards.iter_mut().filter(|card| card.is_missing()) {
            *card.standing =
                Standing::Withheld("under MIG this driver gives a process one instance");
        }
    }
}

fn first_standing(gpu: &Gpu) -> Standing {
    if gpu.vendor.is_none() || gpu.support() == Some(Support::Never) {
        Standing::Ignored
    } else if gpu.is_reserved {
        Standing::Withheld("reserved for a guest, or excluded")
    } else {
        Standing::Missing
    }
}
