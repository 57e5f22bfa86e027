//! The limits of `ulimit` under which a sound driver may fail.

use std::fmt;

const KIB: u64 = 1 << 10;
const GIB: u64 = 1 << 30;

struct Resource {
    /// As in /proc.
    label: &'static str,
    /// That of `ulimit`, and the unit in which bash takes the number.
    option: char,
    unit: u64,
    /// No driver is thought to need more to run a small kernel.
    ample: u64,
}

const FILE_SIZE: char = 'f';

#[rustfmt::skip]
const RESOURCES: &[Resource] = &[
    // GPU drivers reserve far more addresses than they use.
    Resource { label: "Max address space", option: 'v', unit: KIB, ample: u64::MAX },
    Resource { label: "Max cpu time", option: 't', unit: 1, ample: 60 },
    Resource { label: "Max data size", option: 'd', unit: KIB, ample: 16 * GIB },
    Resource { label: "Max file size", option: FILE_SIZE, unit: KIB, ample: GIB },
    Resource { label: "Max open files", option: 'n', unit: 1, ample: 256 },
    Resource { label: "Max processes", option: 'u', unit: 1, ample: 1024 },
    Resource { label: "Max stack size", option: 's', unit: KIB, ample: 2048 * KIB },
];

pub struct Limit {
    option: char,
    value: u64,
}

impl Limit {
    /// Those of this process that are less than ample. They are unknown without Linux's /proc.
    pub fn tight() -> Vec<Limit> {
        tight_in(&std::fs::read_to_string("/proc/self/limits").unwrap_or_default())
    }

    pub fn is_on_file_size(&self) -> bool {
        self.option == FILE_SIZE
    }
}

fn tight_in(table: &str) -> Vec<Limit> {
    let mut limits = Vec::new();
    for resource in RESOURCES {
        let row = table.lines().find_map(|line| line.strip_prefix(resource.label));
        let soft = row.and_then(|row| row.split_whitespace().next()?.parse::<u64>().ok());
        if let Some(soft) = soft.filter(|&soft| soft < resource.ample) {
            limits.push(Limit { option: resource.option, value: soft / resource.unit });
        }
    }
    limits
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ulimit -{} {}", self.option, self.value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_limits_are_ample() {
        let table = "\
Limit                     Soft Limit           Hard Limit           Units
Max cpu time              unlimited            unlimited            seconds
Max file size             8192                 unlimited            bytes
Max stack size            8388608              unlimited            bytes
Max open files            1024                 524288               files
Max address space         614400000            614400000            bytes
";
        let tight: Vec<String> = tight_in(table).iter().map(Limit::to_string).collect();
        assert_eq!(tight, ["ulimit -v 600000", "ulimit -f 8"]);
    }
}
