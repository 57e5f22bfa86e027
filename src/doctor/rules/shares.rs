//! Notes on GPUs that are not this process's, and on cards that it has twice.

use std::collections::BTreeMap;

use itertools::join;

use crate::catalog::CL_PLATFORM_NAME;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, Severity};
use crate::doctor::gpu::Gpu;
use crate::doctor::share::Standing;
use crate::snapshot::DeviceList;
use crate::snapshot::cards::{self, Identity};
use crate::text::counted;

pub fn not_ours(facts: &Facts) -> Vec<Finding> {
    let mut groups = Vec::<(Standing, Vec<&Gpu>)>::new();
    for (gpu, standing) in facts.gpus() {
        match groups.iter_mut().find(|(other, _)| *other == standing) {
            Some((_, gpus)) => gpus.push(gpu),
            None => groups.push((standing, vec![gpu])),
        }
    }
    let judge = |(standing, gpus): (Standing, Vec<&Gpu>)| {
        let count = counted(gpus.len(), "GPU");
        let note = |id, verdict: String| Finding::new(id, Severity::Note, verdict);
        let finding = match standing {
            Standing::Found | Standing::Missing | Standing::Ignored => return None,
            Standing::Withheld(reason) => note("withheld", format!("{count} withheld: {reason}"))
                .remedy("Nothing needs doing."),
            Standing::Filtered(name) => note("device-filter", format!("{name} leaves out {count}"))
                .evidence(facts.assignment(name))
                .remedy("Nothing needs doing. The others may be somebody else's."),
            Standing::Outdated => note("no-driver", format!("no maintained OpenCL driver serves {count}"))
                .remedy("Nothing needs doing. Intel's runtime starts at Gen8, and its former Beignet served some earlier chips."),
            Standing::Spare => note("no-driver", "the integrated GPU is not in use, and a discrete one works".into())
                .remedy(format!("Nothing needs doing. On Debian and Ubuntu, its driver is in {}.", gpus[0].vendor?.package())),
        };
        let is_board = standing == Standing::Outdated && gpus[0].vendor_id == 0;
        Some(if is_board { finding.remedy("Nothing needs doing.") } else { finding }.evidence(gpus))
    };
    groups.into_iter().filter_map(judge).collect()
}

pub fn same_cards(facts: &Facts) -> Vec<Finding> {
    let platforms = &facts.together.snapshot.platforms;
    let identities = platforms
        .iter()
        .map(|p| Vec::from_iter(p.listed(DeviceList::Online).map(|(_, d)| Identity::of(d))));
    let identities = Vec::from_iter(identities);
    let numbers = cards::number(&Vec::from_iter(identities.iter().map(Vec::from_iter))).concat();
    let mut cards = BTreeMap::<usize, Vec<_>>::new();
    for (device, number) in
        platforms.iter().flat_map(|platform| platform.listed(DeviceList::Online)).zip(numbers)
    {
        cards.entry(number).or_default().push(device);
    }
    // A driver that is registered twice has a finding of its own.
    let evidence = cards.values().filter_map(|devices| {
        let names = Vec::from_iter(devices.iter().map(|(_, device)| device.name(CL_PLATFORM_NAME)));
        names.iter().any(|name| *name != names[0]).then_some(())?;
        let card = devices.iter().find_map(|(_, device)| device.address());
        let listings = devices.iter().zip(names).map(|((id, _), name)| format!("{id} of {name}"));
        Some(format!(
            "{} is {}",
            card.map_or("one card".into(), |at| at.to_string()),
            join(listings, " and ")
        ))
    });
    let verdict = "one card is under several platforms, so programs may take it for several GPUs";
    let note = Finding::new("same-card", Severity::Note, verdict).evidence(evidence);
    let note = note.remedy("Tell programs that use every device which platform to take.");
    Vec::from_iter((!note.evidence.is_empty()).then_some(note))
}
