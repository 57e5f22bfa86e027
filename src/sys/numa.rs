//! Running on one of Linux's NUMA nodes, so that the memory which is taken meanwhile is that node's.

use super::root::{Root, value_of};

const NODES: &str = "/sys/devices/system/node";

/// The nodes that have processors. There are none where the system does not tell.
pub fn nodes() -> Vec<u32> {
    let root = Root::new();
    let names = root.list(NODES);
    let mut nodes: Vec<u32> =
        names.iter().filter_map(|name| name.strip_prefix("node")?.parse().ok()).collect();
    nodes.retain(|&node| !processors(&root, node).is_empty());
    nodes
}

/// `None`, and the work is not done, if this process may not use the node's processors and memory.
pub fn on_node<T>(node: u32, work: impl FnOnce() -> T) -> Option<T> {
    let root = Root::new();
    let status = root.read("/proc/self/status");
    if !numbers(value_of(&status, "Mems_allowed_list")?).contains(&(node as usize)) {
        return None;
    }
    on_processors(&processors(&root, node), work)
}

fn processors(root: &Root, node: u32) -> Vec<usize> {
    numbers(&root.read(&format!("{NODES}/node{node}/cpulist")))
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
fn on_processors<T>(processors: &[usize], work: impl FnOnce() -> T) -> Option<T> {
    let size = size_of::<libc::cpu_set_t>();
    // SAFETY: all zeros is an empty set, both sets have this size, and each number is below the 1024
    // that they hold.
    let (allowed, wanted) = unsafe {
        let [mut allowed, mut wanted] = std::mem::zeroed::<[libc::cpu_set_t; 2]>();
        libc::sched_getaffinity(0, size, &raw mut allowed);
        for &processor in processors {
            if libc::CPU_ISSET(processor, &allowed) {
                libc::CPU_SET(processor, &mut wanted);
            }
        }
        (allowed, wanted)
    };
    // SAFETY: the set has this size.
    let keep_to = |set: &libc::cpu_set_t| unsafe { libc::sched_setaffinity(0, size, set) == 0 };
    if !keep_to(&wanted) {
        return None;
    }
    let result = work();
    keep_to(&allowed);
    Some(result)
}

#[cfg(not(target_os = "linux"))]
fn on_processors<T>(_: &[usize], _: impl FnOnce() -> T) -> Option<T> {
    None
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
