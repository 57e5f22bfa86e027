//! What drivers, linkers and the kernel print.

/// The dynamic linker, after the library's name.
pub const CANNOT_OPEN: &str = ": cannot open shared object file";
/// clang, as pocl runs it without `ld`.
pub const NO_LINKER: &str = "linker command failed";
pub const NO_LIBCLC: &str = "Libclc failed to load";
/// pocl, of a cache folder that cannot be made, is read-only, or has an empty name.
pub const POCL_CACHE: &[&str] = &[
    "Could not create top directory",
    "Could not write program source",
    "pocl_cache_init_topdir: Assertion",
];
/// Intel's runtime.
pub const SMALL_BAR: &[&str] = &["Small BAR", "Resizable BAR not detected"];
/// Linux's `amdkfd`, of a GPU or slot that it refuses.
pub const KFD_REFUSALS: &[&str] = &["skipped device", "not supported"];
/// The parameter that `i915` and `xe` ask for when they decline a chip.
pub const FORCE_PROBE: &str = "force_probe";

/// In lower case, the usual words for a file that is not there.
pub const NO_FILE: &[&str] = &[
    "no such file",
    "file not found",
    "not find",
    "can't find",
    "couldn't find",
    "unable to find",
    "does not exist",
    "not open",
    "can't open",
    "couldn't open",
    "failed to open",
    "unable to open",
    "not load",
    "failed to load",
    "unable to load",
];

/// In lower case, those for a missing permission. VC4CL names `/dev/mem` (doe300/VC4CL, issue 16).
pub const NO_PERMISSION: &[&str] = &[
    "permission",
    "not permitted",
    "access denied",
    "access is denied",
    "read-only file system",
    "as root",
    "root priv",
    "sudo",
    "/dev/mem",
];

/// In lower case, the C library's, C++'s and LLVM's words for a resource that has run out.
pub const NO_RESOURCE: &[&str] = &[
    "no space left",
    "disk quota exceeded",
    "file too large",
    "too many open files",
    "cannot allocate memory",
    "resource temporarily unavailable",
    "failed to map segment",
    "bad_alloc",
    "out of memory",
];

/// Parts of the names of libraries for debuggers, profilers, video and graphics, which healthy
/// drivers look for and do without.
pub const OPTIONAL_LIBRARIES: &[&str] =
    &["dbg", "profil", "libva", "libGL", "libEGL", "libnss", "libze_"];

/// The error with which NVIDIA's driver refuses a context when `nvidia_uvm` has failed
/// (leela-zero/leela-zero, issue 26).
pub const NVIDIA_UNKNOWN_ERROR: i32 = 999;
