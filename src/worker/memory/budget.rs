//! How many bytes the memory test takes.

use crate::catalog::CL_DEVICE_GLOBAL_FREE_MEMORY_AMD;
use crate::cl::Device;
use crate::protocol::{Amount, Limits, Scarcity, Shortage};
use crate::sys::{self, pci};
use crate::worker::ask;

/// Sizes are multiples of this, the bytes of the kernel's widest vector.
const GRAIN: u64 = 64;

pub fn bytes(amount: Amount, limits: Limits) -> Result<u64, Shortage> {
    let size = limits.memory_bytes.unwrap_or(u64::MAX);
    let of_host = safe_share_of_host(limits).unwrap_or(u64::MAX);
    let wanted = match amount {
        Amount::Bytes(bytes) => bytes.div_ceil(GRAIN).saturating_mul(GRAIN),
        Amount::Percent(percent) => {
            ((size.min(of_host) as f64 * percent / 100.0) as u64 / GRAIN).max(1) * GRAIN
        }
    };
    if wanted <= size.min(of_host) {
        Ok(wanted)
    } else if size < of_host {
        Err(Shortage { wanted, available: size, cause: Scarcity::Size })
    } else {
        Err(Shortage { wanted, available: of_host, cause: Scarcity::Host })
    }
}

/// `None` for a device with memory of its own. An eighth is left for the rest of the machine.
fn safe_share_of_host(limits: Limits) -> Option<u64> {
    if limits.has_own_memory {
        return None;
    }
    let share = (sys::spare_memory()? / 8 * 7).saturating_sub(128 << 20);
    let card = limits.address.and_then(pci::Card::at);
    Some(share + card.and_then(|card| card.spare_carve_out()).unwrap_or(0))
}

/// What the driver says is free on the card now. ROCm gives the host's memory for a buffer that does
/// not fit, and reports success.
pub fn free_on_card(device: Device, limits: Limits) -> Option<u64> {
    if !limits.has_own_memory || !limits.tells_free_memory {
        return None;
    }
    let kibibytes = ask::value(device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD).ok()?;
    Some(kibibytes.numbers().first()?.saturating_mul(1024))
}
