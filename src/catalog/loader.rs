//! What an ICD loader says of itself through `clGetICDLoaderInfoOCLICD`.

use super::{Gate::Always, Kind::Text, Object, Param};

params! { Loader:
    CL_ICDL_OCL_VERSION = 1, Text, Always;
    CL_ICDL_VERSION = 2, Text, Always;
    CL_ICDL_NAME = 3, Text, Always;
    CL_ICDL_VENDOR = 4, Text, Always;
}
