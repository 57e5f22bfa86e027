//! What an ICD loader says of itself through `clGetICDLoaderInfoOCLICD`.

use super::param::{Gate::Always, Kind::Text, Object, Param, Unit};

params! { Loader:
    /// The OpenCL version that the loader implements
    CL_ICDL_OCL_VERSION = 1, Text, Always;
    /// The loader's own version
    CL_ICDL_VERSION = 2, Text, Always;
    /// The loader's name
    CL_ICDL_NAME = 3, Text, Always;
    /// Who made the loader
    CL_ICDL_VENDOR = 4, Text, Always;
}
