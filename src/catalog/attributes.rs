//! Which answers need care when they are decoded, compared, masked or read back.

use super::core::*;
use super::khr::*;
use super::param::*;
use super::platform::*;
use super::vendor::*;

impl Param {
    /// How to read a reply of this many bytes, where a `size_t` has `word` bytes.
    pub fn kind_of_reply(&self, bytes: usize, word: usize) -> Kind {
        if self == CL_DEVICE_MAX_MEM_ALLOC_SIZE && bytes == word {
            // As the 32-bit build of Microsoft's OpenCLOn12 sends it.
            Kind::Size
        } else if self.has_unknown_width() && bytes == 8 {
            Kind::Ulong
        } else {
            self.kind
        }
    }

    /// Whether no source says if its number has 4 bytes or 8.
    pub fn has_unknown_width(&self) -> bool {
        self == CL_DEVICE_MAX_LOCAL_MEMORY_PER_SM_NV
    }

    pub fn lists_extensions(&self) -> bool {
        self == CL_DEVICE_EXTENSIONS || self == CL_PLATFORM_EXTENSIONS
    }

    /// Whether it can differ between two runs on one machine, or depends on the enumeration.
    pub fn is_volatile(&self) -> bool {
        const READINGS: [&Param; 6] = [
            CL_DEVICE_CORE_TEMPERATURE_ALTERA,
            CL_DEVICE_GLOBAL_FREE_MEMORY_AMD,
            CL_DEVICE_PROFILING_TIMER_OFFSET_AMD,
            CL_DEVICE_REFERENCE_COUNT,
            CL_DEVICE_REFERENCE_COUNT_EXT,
            CL_DEVICE_REMOTE_TRAFFIC_STATS_POCL,
        ];
        READINGS.contains(&self)
            || matches!(self.kind, Kind::PlatformHandle | Kind::DeviceHandle | Kind::DeviceHandles)
    }

    /// Whether it tells one card or host from all others in the world.
    pub fn is_private(&self) -> bool {
        matches!(self.kind, Kind::Uuid | Kind::Luid) || self == CL_DEVICE_REMOTE_SERVER_IP_POCL
    }

    /// Whether it differs between two cards of the same model.
    pub fn is_identity(&self) -> bool {
        const PLACES: [&Param; 5] = [
            CL_DEVICE_NODE_MASK_KHR,
            CL_DEVICE_PCI_BUS_ID_NV,
            CL_DEVICE_PCI_DOMAIN_ID_NV,
            CL_DEVICE_PCI_SLOT_ID_NV,
            CL_DEVICE_REMOTE_SERVER_PORT_POCL,
        ];
        self.is_private()
            || PLACES.contains(&self)
            || matches!(self.kind, Kind::PciKhr | Kind::PciAmd)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_32_bit_program_takes_4_bytes_for_the_largest_allocation() {
        let is_size = |param: &Param, word| matches!(param.kind_of_reply(4, word), Kind::Size);
        assert!(is_size(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 4));
        assert!(
            !is_size(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8) && !is_size(CL_DEVICE_GLOBAL_MEM_SIZE, 4)
        );
    }
}
