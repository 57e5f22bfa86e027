//! What Linux knows of a card on the PCI bus.

use super::root::Root;

pub const BUS: &str = "/sys/bus/pci/devices";

pub const DISPLAY_CLASS: u64 = 0x03;
/// AMD's data centre GPUs have this class.
pub const ACCELERATOR_CLASS: u64 = 0x12;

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
                    && matches!(class(&root, name), Some(DISPLAY_CLASS | ACCELERATOR_CLASS)))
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

/// The base class of the device at this address on the bus.
pub fn class(root: &Root, address: &str) -> Option<u64> {
    Some(id(root, address, "class")? >> 16)
}

/// The number in one of its files, such as `vendor`.
pub fn id(root: &Root, address: &str, file: &str) -> Option<u64> {
    hex(&root.read(&format!("{BUS}/{address}/{file}")))
}

/// A number as the files of /sys have it.
pub fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
}
