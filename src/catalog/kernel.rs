//! Queries that need a built kernel.

use super::core::{CL_DEVICE_COMPILER_AVAILABLE, since};
use super::param::{Gate, Kind, Object, Param, Unit, nonzero};

const COMPILES: Gate = Gate::All(&[since(1, 1), nonzero(CL_DEVICE_COMPILER_AVAILABLE)]);

params! { Kernel:
    /// Work groups of a trivial kernel run best in multiples of this
    CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11B3, Kind::Size, COMPILES;
}
