//! How much more memory this process can take without being killed for it.

use std::fs;
use std::path::Path;

/// The least that the machine, the control groups and the process's own limits leave. Unknown
/// without Linux's /proc.
pub fn spare_memory() -> Option<u64> {
    spare_under(Path::new("/"))
}

fn spare_under(root: &Path) -> Option<u64> {
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let [meminfo, limits, status, groups] =
        ["meminfo", "self/limits", "self/status", "self/cgroup"]
            .map(|name| read(&root.join("proc").join(name)));
    let mut spares = vec![number_after(&meminfo, "MemAvailable:").map(|kib| kib << 10)];

    for (limit, used) in [("Max address space", "VmSize:"), ("Max data size", "VmData:")] {
        let used = number_after(&status, used).unwrap_or(0) << 10;
        spares.push(number_after(&limits, limit).map(|limit| limit.saturating_sub(used)));
    }
    for line in groups.lines() {
        let (mount, group, limit, prefix, private) = match line.splitn(3, ':').collect::<Vec<_>>()[..]
        {
            [_, "", group] => ("sys/fs/cgroup", group, "memory.max", "", "anon"),
            [_, "memory", group] => {
                ("sys/fs/cgroup/memory", group, "memory.limit_in_bytes", "total_", "rss")
            }
            _ => continue,
        };
        // Any group above ours may hold the limit. Cached files give way, so they do not count.
        // Shared memory, such as /dev/shm, cannot without swap.
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let file = |name| read(&root.join(mount).join(group).join(name));
            let usage = file("memory.stat");
            let bytes = |kind| number_after(&usage, &format!("{prefix}{kind} ")).unwrap_or(0);
            let used = bytes(private) + bytes("shmem");
            spares.push(number_after(&file(limit), "").map(|limit| limit.saturating_sub(used)));
        }
    }
    spares.into_iter().flatten().min()
}

fn number_after(text: &str, label: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_counts() {
        let root = tempfile::tempdir().unwrap();
        let with = |path: &str, text: &str| {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            spare_under(root.path())
        };
        assert_eq!(with("proc/self/cgroup", "4:memory:/old\n0::/job/step\n"), None);
        assert_eq!(with("proc/meminfo", "MemTotal: 99 kB\nMemAvailable:   9 kB\n"), Some(9216));
        assert_eq!(with("sys/fs/cgroup/job/step/memory.max", "max\n"), Some(9216));
        assert_eq!(with("sys/fs/cgroup/job/memory.max", "8000\n"), Some(8000));
        assert_eq!(with("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 5000\n"), Some(7000));
        assert_eq!(with("sys/fs/cgroup/job/memory.stat", "anon 1000\nshmem 500\n"), Some(6500));
        assert_eq!(with("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n"), Some(6000));
        assert_eq!(with("proc/self/limits", "Max address space   5000   unlimited\n"), Some(5000));
        assert_eq!(with("proc/self/status", "VmSize:\t 1 kB\n"), Some(3976));
    }
}
