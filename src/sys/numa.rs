//! Keeping a thread on one of Linux's NUMA nodes, so that the memory which it takes is that node's.

use super::root::{Root, value_of};

const NODES: &str = "/sys/devices/system/node";

/// Whether the calling thread now runs as near to this node as can be. An unknown node is near only
/// if there is no other.
pub fn move_to(node: Option<u32>) -> bool {
    let root = Root::new();
    let Some(node) = node else { return root.numbered(NODES, "node").len() < 2 };
    let status = root.read("/proc/self/status");
    let has_memory = numbers(value_of(&status, "Mems_allowed_list").unwrap_or_default())
        .contains(&(node as usize));
    has_memory && keep_to(&numbers(&root.read(&format!("{NODES}/node{node}/cpulist"))))
}

/// Those of a list such as `0-15,32-47`, as far as a processor can have them.
fn numbers(list: &str) -> Vec<usize> {
    const MOST: usize = 1023;
    let mut numbers = Vec::new();
    for range in list.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        if let (Ok(first), Ok(last)) = (first.parse(), last.parse::<usize>()) {
            numbers.extend(first..=last.min(MOST));
        }
    }
    numbers
}

/// It takes no processor that the thread has been denied, as by `taskset`.
#[cfg(target_os = "linux")]
fn keep_to(processors: &[usize]) -> bool {
    let size = size_of::<libc::cpu_set_t>();
    // SAFETY: all zeros is an empty set, both sets have this size, and each number is below the 1024
    // that they hold.
    unsafe {
        let [mut allowed, mut wanted] = std::mem::zeroed::<[libc::cpu_set_t; 2]>();
        libc::sched_getaffinity(0, size, &raw mut allowed);
        for &processor in processors {
            if libc::CPU_ISSET(processor, &allowed) {
                libc::CPU_SET(processor, &mut wanted);
            }
        }
        libc::sched_setaffinity(0, size, &raw const wanted) == 0
    }
}

#[cfg(not(target_os = "linux"))]
fn keep_to(_: &[usize]) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_has_ranges_and_single_numbers() {
        assert_eq!(numbers("0-2,8,10-11\n"), [0, 1, 2, 8, 10, 11]);
        assert_eq!([numbers("\n"), numbers("2000-99999999999")], [[0; 0]; 2]);
    }
}
