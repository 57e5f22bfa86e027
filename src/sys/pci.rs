//! What Linux knows of a card on the PCI bus.

use super::root::Root;

pub const BUS: &str = "/sys/bus/pci/devices";

pub struct Card {
    root: Root,
    folder: String,
}

impl Card {
    /// The card in the slot of this address, such as `0000:17:00.3` or `17:00.3`. `None` unless there
    /// is exactly one.
    pub fn at(address: impl ToString) -> Option<Card> {
        let (root, address) = (Root::new(), address.to_string());
        // A partition has a function of its own, which is not on the bus.
        let slot = format!("{}.0", address.rsplit_once('.')?.0);
        let mut names = root.list(BUS);
        // Without the domain, a disk or a network card of another one may have the same address.
        names.retain(|name| {
            *name == slot
                || (name.split_once(':').is_some_and(|(_, rest)| rest == slot)
                    && is_gpu(&root, name))
        });
        let [name] = &names[..] else { return None };
        Some(Card { root, folder: format!("{BUS}/{name}") })
    }

    /// The NUMA node that it hangs on.
    pub fn numa_node(&self) -> Option<u32> {
        self.number("numa_node")?.try_into().ok()
    }

    /// What is free of the memory that the firmware has set aside for an AMD APU, and that the host
    /// does not count as its own. amdgpu passes it over where it may borrow more than that from the
    /// host (`apu_prefer_gtt` in Linux's `amdgpu_ttm.c`).
    pub fn spare_carve_out(&self) -> Option<u64> {
        let size = self.number("mem_info_vram_total")?;
        if self.number("mem_info_gtt_total") > Some(size) {
            return None;
        }
        Some(size.saturating_sub(self.number("mem_info_vram_used").unwrap_or(0)))
    }

    fn number(&self, file: &str) -> Option<u64> {
        self.root.read(&format!("{}/{file}", self.folder)).trim().parse().ok()
    }
}

/// Whether its class is that of a display controller or an accelerator.
fn is_gpu(root: &Root, name: &str) -> bool {
    let class = root.read(&format!("{BUS}/{name}/class"));
    class.starts_with("0x03") || class.starts_with("0x12")
}
