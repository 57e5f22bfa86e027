//! A row for each feature: its name, how a device claims it, and its tests.

use super::feature::{Claim, Feature, Method, Test};
use super::script::Script;
use crate::catalog::Gate::{All, Always, Any, AnyBit, Contains, Lists, Not};
use crate::catalog::*;
use crate::protocol::feature::{Api, Spirv, Svm};
use crate::snapshot::ApiVersion;

/// The cases of these files in `cases/`, with the text that each `$NAME` in them stands for.
macro_rules! cases {
    ($($file:literal)+ $(, $name:ident = $text:literal)*) => {
        Test::by(Method::Cases(Script {
            files: &[$(include_str!(concat!("cases/", $file, ".cl"))),+],
            names: &[$((stringify!($name), $text)),*],
        }))
    };
}

const fn api(api: Api) -> Test {
    Test::by(Method::Api(api))
}

const fn queries(params: &'static [&'static Param]) -> Test {
    Test::by(Method::Queries(params))
}

const fn untestable(reason: &'static str) -> Test {
    Test::by(Method::Untestable(reason))
}

type Text = &'static str;
type Tests = &'static [Test];

const fn core(name: Text, description: Text, gate: Gate, tests: Tests) -> Feature {
    Feature { name, description, claim: Claim::Implied(gate), tests }
}

const fn language(name: Text, major: u32, minor: u32, tests: Tests) -> Feature {
    let claim = Claim::Language(ApiVersion(major, minor));
    Feature { name, description: "A version of OpenCL C that -cl-std can choose", claim, tests }
}

const fn listed(name: Text, description: Text, tests: Tests) -> Feature {
    Feature { name, description, claim: Claim::Listed, tests }
}

impl Feature {
    const fn before_3_0(self, gate: Gate) -> Feature {
        Feature { claim: Claim::ListedOr(gate), ..self }
    }
}

const fn c_feature(name: Text) -> Gate {
    Lists(CL_DEVICE_OPENCL_C_FEATURES, name)
}

/// On a device before OpenCL 3.0, where it has no optional parts.
pub const OPENCL_C_2: Gate =
    All(&[since(1, 1), Not(&since(3, 0)), Contains(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 2.")]);
/// ROCm has had that language on devices of OpenCL 1.2, which lack the host's side of it.
const OPENCL_2: Gate = All(&[OPENCL_C_2, since(2, 0)]);
const OPENCL_C_1_1: Gate =
    All(&[since(1, 1), Not(&Contains(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.0"))]);
const OPENCL_C_1_2: Gate =
    All(&[since(1, 2), OPENCL_C_1_1, Not(&Contains(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1"))]);
const OPENCL_C_2_OR_3: Gate = Any(&[since(3, 0), OPENCL_C_2]);
const FULL_PROFILE: Gate = Contains(CL_DEVICE_PROFILE, "FULL_PROFILE");
const IMAGES: Gate = nonzero(CL_DEVICE_IMAGE_SUPPORT);
const HAS_SUBGROUPS: Gate = Any(&[
    ext("cl_khr_subgroups"),
    ext("cl_intel_subgroups"),
    All(&[since(3, 0), c_feature("__opencl_c_subgroups")]),
]);
/// The embedded profile may lack them, and lists the extensions if it does not.
const HAS_ATOMICS: Gate = All(&[
    OPENCL_C_1_1,
    Any(&[
        FULL_PROFILE,
        All(&[
            ext("cl_khr_global_int32_extended_atomics"),
            ext("cl_khr_local_int32_extended_atomics"),
        ]),
    ]),
]);
const HAS_SVM: Gate = All(&[since(2, 0), nonzero(CL_DEVICE_SVM_CAPABILITIES)]);
const HAS_SPIRV: Gate = All(&[CL_DEVICE_IL_VERSION.gate, Contains(CL_DEVICE_IL_VERSION, "SPIR-V")]);
const HAS_LINKER: Gate = All(&[since(1, 2), nonzero(CL_DEVICE_LINKER_AVAILABLE)]);
const HAS_SUB_DEVICES: Gate = All(&[since(1, 2), AnyBit(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, !1)]);
const HAS_UNEVEN_GROUPS: Gate =
    Any(&[OPENCL_2, All(&[since(3, 0), nonzero(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT)])]);

/// What a case may need, besides the features.
#[rustfmt::skip]
pub const CONDITIONS: &[(Text, Gate)] = &[
    ("1.1", OPENCL_C_1_1),
    ("1.2", OPENCL_C_1_2),
    ("2.0", OPENCL_C_2_OR_3),
    ("cpu", All(&[AnyBit(CL_DEVICE_TYPE, names::TYPE_CPU), Not(&GPU)])),
    ("full-profile", FULL_PROFILE),
    ("byte-stores", Any(&[OPENCL_C_1_1, ext("cl_khr_byte_addressable_store")])),
    ("float-global-add", AnyBit(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, 0x2)),
    ("float-global-min-max", AnyBit(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, 0x4)),
    ("float-local-add", AnyBit(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, 0x20000)),
    ("float-local-min-max", AnyBit(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, 0x40000)),
    ("double-global-add", AnyBit(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, 0x2)),
    ("double-global-min-max", AnyBit(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, 0x4)),
    ("double-local-add", AnyBit(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, 0x20000)),
    ("double-local-min-max", AnyBit(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, 0x40000)),
    ("half-global-load-store", AnyBit(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, 0x1)),
    ("half-global-add", AnyBit(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, 0x2)),
    ("half-global-min-max", AnyBit(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, 0x4)),
    ("half-local-load-store", AnyBit(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, 0x10000)),
    ("half-local-add", AnyBit(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, 0x20000)),
    ("half-local-min-max", AnyBit(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, 0x40000)),
    ("4x8bit", AnyBit(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES, 0x2)),
    ("clock-device", AnyBit(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, 0x1)),
    ("clock-work_group", AnyBit(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, 0x2)),
    ("clock-sub_group", AnyBit(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, 0x4)),
];

/// The first row, which has one case. If that fails, no other feature can be blamed for a failure.
pub const KERNELS: Text = "kernels";

const CL_QUEUE_PRIORITY_KHR: u64 = 0x1096;
const CL_QUEUE_THROTTLE_KHR: u64 = 0x1097;

const DOUBLE: Test = cases!("double" "math" "common" "geometric" "relational" "convert_real");
const WRITES_3D: Test = cases!("image_places" "image_writes_3d");
const IMAGE_CASES: Test =
    cases!("image_places" "images" "image_formats", ORDERS = "RGBA:4:0:x BGRA:4:2:x");
/// The orders that no device needs to have are tested only when a requirement names the format.
pub const IMAGE_FORMATS: [Test; 2] = [
    cases!("image_places" "images" "image_formats", ORDERS = "RGBA:4:0:x BGRA:4:2:x ARGB:4:1:x ABGR:4:3:x RG:2:1:y RA:2:1:w R:1:0:x A:1:0:w INTENSITY:1:0:x LUMINANCE:1:0:x"),
    cases!("image_places" "image_writes_3d" "image_read_write" "image_depths"),
];
const SUBGROUPS: Test = cases!("subgroup_places" "subgroups" "collectives");
const GRAPHICS: Tests = &[untestable("it needs a graphics API")];
const EXPORTER: Tests = &[untestable("it needs another API, such as Vulkan, to share with")];

pub fn find(name: &str) -> Option<&'static Feature> {
    FEATURES.iter().find(|feature| feature.name == name)
}

#[rustfmt::skip]
pub static FEATURES: &[Feature] = &[
    // The core language.
    core(KERNELS, "The simplest kernel builds and runs", Always, &[cases!("kernels")]),
    core("work-items", "The functions that tell a work item its place", Always, &[cases!("work_items")]),
    core("math", "The maths, common and geometric functions in float", Always, &[cases!("float" "math" "math_fast" "common" "geometric")]),
    core("integers", "Integer arithmetic and functions", Always, &[cases!("integers", TYPES = "int:uint uint:uint char:uchar uchar:uchar short:ushort ushort:ushort long:ulong ulong:ulong")]),
    core("relational", "Comparing and selecting", Always, &[cases!("float" "relational" "select")]),
    core("conversions", "The convert_ and as_ functions", Always, &[cases!("float" "convert_integer" "convert_real")]),
    core("vectors", "Loading, storing and shuffling vectors", Always, &[cases!("vectors")]),
    core("vload-half", "Loading and storing halves, which needs no cl_khr_fp16", Always, &[cases!("vload_half")]),
    core("barriers", "Barriers, fences and local memory", Always, &[cases!("barriers")]),
    core("async-copies", "Copies between global and local memory", Always, &[cases!("async_copies")]),
    core("atomics", "The atomic_ functions on 32 bits", HAS_ATOMICS, &[
        cases!("cell_global" "atomics_base" "atomics_race" "atomics_extended" "cell_local" "atomics_base" "atomics_extended", ATOM = "atomic", SIGNED = "int", UNSIGNED = "uint"),
    ]),
    core("c11-atomics", "The atomic types of OpenCL C 2.0 and 3.0, relaxed and within a work group", OPENCL_C_2_OR_3, &[
        cases!("cell_group" "atomics_c11" "cell_local" "atomics_c11", ORDER = "relaxed", LOAD = "relaxed", STORE = "relaxed", SCOPE = "work_group"),
    ]),
    core("images", "Whether it has images", IMAGES, &[IMAGE_CASES]),
    core("subgroups", "Whether it has sub-groups", HAS_SUBGROUPS, &[SUBGROUPS]),
    core("uneven-work-groups", "Work groups whose size does not divide the launch", HAS_UNEVEN_GROUPS, &[cases!("uneven_groups")]),
    core("printf", "Printing from a kernel", OPENCL_C_1_2, &[api(Api::Printf)]),
    language("opencl-c-1.0", 1, 0, &[untestable("no -cl-std chooses it")]),
    language("opencl-c-1.1", 1, 1, &[cases!("language", VERSION = "1.1", NUMBER = "110")]),
    language("opencl-c-1.2", 1, 2, &[cases!("language", VERSION = "1.2", NUMBER = "120")]),
    language("opencl-c-2.0", 2, 0, &[cases!("language" "language_2", VERSION = "2.0", NUMBER = "200")]),
    language("opencl-c-3.0", 3, 0, &[cases!("language", VERSION = "3.0", NUMBER = "300")]),
    language("opencl-c-3.1", 3, 1, &[cases!("language", VERSION = "3.1", NUMBER = "310")]),

    // The core API.
    core("buffers", "Copying, mapping and filling buffers", Always, &[api(Api::Buffers), api(Api::Rectangles).when(since(1, 1)), api(Api::FillBuffer).when(since(1, 2))]),
    core("sub-buffers", "Buffers that are a part of another", since(1, 1), &[api(Api::SubBuffers)]),
    core("events", "Profiling, and user events", Always, &[api(Api::Profiling), api(Api::UserEvents).when(since(1, 1))]),
    core("binaries", "Saving a built program and loading it again", Always, &[api(Api::Binaries)]),
    core("linking", "Compiling programs apart and linking them", HAS_LINKER, &[api(Api::Linking)]),
    core("sub-devices", "Dividing the device", HAS_SUB_DEVICES, &[api(Api::SubDevices)]),
    core("svm", "Whether it has shared virtual memory", HAS_SVM, &[
        api(Api::Svm(Svm::Coarse)),
        api(Api::Svm(Svm::Fine)).when(AnyBit(CL_DEVICE_SVM_CAPABILITIES, 0x2)),
        api(Api::Svm(Svm::System)).when(AnyBit(CL_DEVICE_SVM_CAPABILITIES, 0x4)),
        api(Api::Svm(Svm::Atomics)).when(All(&[AnyBit(CL_DEVICE_SVM_CAPABILITIES, 0x2), AnyBit(CL_DEVICE_SVM_CAPABILITIES, 0x8)])),
    ]),
    core("spirv", "Loading each version of SPIR-V that it lists", HAS_SPIRV, &[api(Api::Spirv(Spirv::EachVersion))]),

    // Extensions of the language.
    listed("cl_khr_fp64", "Double precision", &[DOUBLE]),
    listed("cl_khr_fp16", "Half precision", &[cases!("half" "math" "common" "geometric" "relational" "convert_real" "image_places" "image_halves")]),
    listed("cl_khr_byte_addressable_store", "Stores of less than 32 bits", &[cases!("byte_stores")]),
    listed("cl_khr_global_int32_base_atomics", "Atomic adding and exchanging in global memory", &[cases!("atom_32" "cell_global" "atomics_base" "atomics_race")]),
    listed("cl_khr_global_int32_extended_atomics", "Atomic min, max and logic in global memory", &[cases!("atom_32" "cell_global" "atomics_extended")]),
    listed("cl_khr_local_int32_base_atomics", "Atomic adding and exchanging in local memory", &[cases!("atom_32" "cell_local" "atomics_base")]),
    listed("cl_khr_local_int32_extended_atomics", "Atomic min, max and logic in local memory", &[cases!("atom_32" "cell_local" "atomics_extended")]),
    listed("cl_khr_int64_base_atomics", "Atomic adding and exchanging of 64 bits", &[cases!("atom_64" "cell_global" "atomics_base" "atomics_race" "cell_local" "atomics_base")]),
    listed("cl_khr_int64_extended_atomics", "Atomic min, max and logic of 64 bits", &[cases!("atom_64" "cell_global" "atomics_extended" "cell_local" "atomics_extended")]),
    listed("cl_ext_float_atomics", "Atomic operations on floating-point types", &[
        cases!("cell_group" "real_add" "real_min_max" "real_load_store" "cell_local" "real_add" "real_min_max" "real_load_store", TYPES = "float double half"),
    ]),
    listed("cl_khr_3d_image_writes", "Writing 3D images", &[WRITES_3D]),
    listed("cl_khr_depth_images", "Images of depths", &[cases!("image_places" "image_depths")]),
    listed("cl_khr_image2d_from_buffer", "2D images whose pixels are in a buffer", &[cases!("image_places" "image_from_buffer")]),
    listed("cl_khr_mipmap_image", "Reading a mipmap's levels", &[cases!("image_places" "mipmap_reads")]),
    listed("cl_khr_mipmap_image_writes", "Writing a mipmap's levels", &[cases!("image_places" "mipmap_writes")]),
    listed("cl_khr_extended_bit_ops", "Bit fields and bit reversal", &[cases!("bit_fields")]),
    listed("cl_khr_integer_dot_product", "Dot products of 8-bit integers", &[cases!("dot_packed" "dot_vectors")]),
    listed("cl_khr_kernel_clock", "Reading a clock in a kernel", &[cases!("clock", SCOPES = "device work_group sub_group")]),
    listed("cl_khr_subgroups", "Sub-groups and their collectives", &[SUBGROUPS]),
    listed("cl_khr_subgroup_extended_types", "Sub-group collectives of narrow types and vectors", &[cases!("subgroup_places" "subgroup_types" "collectives")]),
    listed("cl_khr_subgroup_non_uniform_vote", "Votes in a part of a sub-group", &[cases!("subgroup_places" "subgroup_vote")]),
    listed("cl_khr_subgroup_ballot", "Ballots and masks of a sub-group", &[cases!("subgroup_places" "subgroup_ballot")]),
    listed("cl_khr_subgroup_non_uniform_arithmetic", "Reductions and scans in a part of a sub-group", &[cases!("subgroup_places" "subgroup_arithmetic")]),
    listed("cl_khr_subgroup_clustered_reduce", "Reductions in clusters of a sub-group", &[cases!("subgroup_places" "subgroup_clusters")]),
    listed("cl_khr_subgroup_shuffle", "Exchanging values in a sub-group", &[cases!("subgroup_places" "subgroup_shuffle")]),
    listed("cl_khr_subgroup_shuffle_relative", "Moving values up and down a sub-group", &[cases!("subgroup_places" "subgroup_relative")]),
    listed("cl_khr_subgroup_rotate", "Rotating values in a sub-group", &[cases!("subgroup_places" "subgroup_rotate")]),

    // Extensions of the API.
    listed("cl_khr_il_program", "Loading SPIR-V", &[api(Api::Spirv(Spirv::ThroughExtension))]),
    listed("cl_khr_spirv_no_integer_wrap_decoration", "SPIR-V that promises not to overflow", &[api(Api::Spirv(Spirv::NoIntegerWrap))]),
    listed("cl_khr_spirv_linkonce_odr", "SPIR-V modules that define the same function", &[api(Api::Spirv(Spirv::LinkOnce))]),
    listed("cl_khr_expect_assume", "SPIR-V with hints of likely values", &[api(Api::Spirv(Spirv::ExpectAssume))]),
    listed("cl_khr_spir", "Loading SPIR, the forerunner of SPIR-V", &[api(Api::Spir)]),
    listed("cl_khr_command_buffer", "Recording commands to run them again", &[api(Api::CommandBuffer)]),
    listed("cl_khr_semaphore", "Semaphores between queues", &[api(Api::Semaphore)]),
    listed("cl_khr_create_command_queue", "Queues with a list of properties", &[api(Api::QueueWithProperties)]),
    listed("cl_khr_priority_hints", "Queues with a priority", &[api(Api::QueueHint(CL_QUEUE_PRIORITY_KHR))]),
    listed("cl_khr_throttle_hints", "Queues with a hint to save power", &[api(Api::QueueHint(CL_QUEUE_THROTTLE_KHR))]),
    listed("cl_khr_suggested_local_work_size", "Asking which work group a launch would get", &[api(Api::SuggestedWorkGroup)]),
    listed("cl_khr_icd", "Being found by a loader", &[queries(&[CL_PLATFORM_ICD_SUFFIX_KHR])]),
    listed("cl_khr_device_uuid", "The UUIDs of the device and its driver", &[queries(&[CL_DEVICE_UUID_KHR, CL_DRIVER_UUID_KHR, CL_DEVICE_LUID_VALID_KHR])]),
    listed("cl_khr_pci_bus_info", "The PCI address", &[queries(&[CL_DEVICE_PCI_BUS_INFO_KHR])]),
    listed("cl_khr_extended_versioning", "Versions as numbers", &[queries(&[CL_DEVICE_NUMERIC_VERSION, CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_ILS_WITH_VERSION, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION])]),
    listed("cl_khr_spirv_queries", "What SPIR-V modules may use", &[queries(&[CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS, CL_DEVICE_SPIRV_EXTENSIONS, CL_DEVICE_SPIRV_CAPABILITIES])]),
    listed("cl_khr_gl_sharing", "Sharing objects with OpenGL", GRAPHICS),
    listed("cl_khr_gl_event", "Sharing events with OpenGL", GRAPHICS),
    listed("cl_khr_gl_depth_images", "Sharing depth images with OpenGL", GRAPHICS),
    listed("cl_khr_gl_msaa_sharing", "Sharing multisampled images with OpenGL", GRAPHICS),
    listed("cl_khr_egl_image", "Sharing images with EGL", GRAPHICS),
    listed("cl_khr_egl_event", "Sharing events with EGL", GRAPHICS),
    listed("cl_khr_dx9_media_sharing", "Sharing surfaces with DirectX 9", GRAPHICS),
    listed("cl_khr_d3d10_sharing", "Sharing objects with Direct3D 10", GRAPHICS),
    listed("cl_khr_d3d11_sharing", "Sharing objects with Direct3D 11", GRAPHICS),
    listed("cl_khr_external_memory", "Importing another API's memory", EXPORTER),
    listed("cl_khr_external_memory_dma_buf", "Importing memory as a dma-buf", EXPORTER),
    listed("cl_khr_external_memory_opaque_fd", "Importing memory by a file descriptor", EXPORTER),
    listed("cl_khr_external_memory_win32", "Importing memory by a Windows handle", EXPORTER),
    listed("cl_khr_external_semaphore", "Sharing semaphores with another API", EXPORTER),
    listed("cl_khr_external_semaphore_opaque_fd", "Sharing semaphores by a file descriptor", EXPORTER),
    listed("cl_khr_external_semaphore_sync_fd", "Sharing semaphores as sync files", EXPORTER),
    listed("cl_khr_external_semaphore_win32", "Sharing semaphores by a Windows handle", EXPORTER),

    // The features of OpenCL C 3.0.
    listed("__opencl_c_int64", "64-bit integers", &[cases!("integers", TYPES = "long:ulong ulong:ulong")]).before_3_0(Any(&[FULL_PROFILE, ext("cles_khr_int64")])),
    listed("__opencl_c_fp64", "Double precision", &[DOUBLE]).before_3_0(ext("cl_khr_fp64")),
    listed("__opencl_c_images", "Reading and writing images", &[IMAGE_CASES]).before_3_0(IMAGES),
    listed("__opencl_c_3d_image_writes", "Writing 3D images", &[WRITES_3D]).before_3_0(ext("cl_khr_3d_image_writes")),
    listed("__opencl_c_read_write_images", "Images that a kernel both reads and writes", &[cases!("image_places" "image_read_write")]).before_3_0(All(&[OPENCL_2, IMAGES])),
    listed("__opencl_c_subgroups", "Sub-groups and their collectives", &[SUBGROUPS]).before_3_0(ext("cl_khr_subgroups")),
    listed("__opencl_c_work_group_collective_functions", "Votes, broadcasts, reductions and scans of a work group", &[cases!("work_groups" "collectives")]).before_3_0(OPENCL_C_2),
    listed("__opencl_c_generic_address_space", "Pointers into any address space", &[cases!("generic_pointers")]).before_3_0(OPENCL_C_2),
    listed("__opencl_c_program_scope_global_variables", "Variables that last from one launch to the next", &[cases!("program_variables")]).before_3_0(OPENCL_C_2),
    listed("__opencl_c_pipes", "Pipes between kernels", &[cases!("pipes")]).before_3_0(OPENCL_2),
    listed("__opencl_c_device_enqueue", "Kernels that launch kernels", &[cases!("device_enqueue")]).before_3_0(OPENCL_2),
    listed("__opencl_c_atomic_order_acq_rel", "Atomics that acquire and release", &[
        cases!("cell_group" "atomics_c11", ORDER = "acq_rel", LOAD = "acquire", STORE = "release", SCOPE = "work_group"),
    ]).before_3_0(OPENCL_C_2),
    listed("__opencl_c_atomic_order_seq_cst", "Sequentially consistent atomics", &[
        cases!("cell_group" "atomics_c11" "cell_global" "atomics_implicit", ORDER = "seq_cst", LOAD = "seq_cst", STORE = "seq_cst", SCOPE = "work_group"),
    ]).before_3_0(OPENCL_C_2),
    listed("__opencl_c_atomic_scope_device", "Atomics across the work groups", &[
        cases!("cell_global" "atomics_c11", ORDER = "relaxed", LOAD = "relaxed", STORE = "relaxed", SCOPE = "device"),
    ]).before_3_0(OPENCL_C_2),
    listed("__opencl_c_atomic_scope_all_devices", "Atomics across devices", &[
        cases!("cell_global" "atomics_c11", ORDER = "relaxed", LOAD = "relaxed", STORE = "relaxed", SCOPE = "all_svm_devices"),
    ]).before_3_0(OPENCL_C_2),
    listed("__opencl_c_integer_dot_product_input_4x8bit", "Dot products of vectors of four bytes", &[cases!("dot_vectors")]),
    listed("__opencl_c_integer_dot_product_input_4x8bit_packed", "Dot products of four bytes in a uint", &[cases!("dot_packed")]),
    listed("__opencl_c_kernel_clock_scope_device", "The device's clock", &[cases!("clock", SCOPES = "device")]),
    listed("__opencl_c_kernel_clock_scope_work_group", "A work group's clock", &[cases!("clock", SCOPES = "work_group")]),
    listed("__opencl_c_kernel_clock_scope_sub_group", "A sub-group's clock", &[cases!("clock", SCOPES = "sub_group")]),
    listed("__opencl_c_ext_fp32_global_atomic_add", "Atomic adding of global floats", &[cases!("cell_group" "real_add", TYPES = "float")]),
    listed("__opencl_c_ext_fp32_local_atomic_add", "Atomic adding of local floats", &[cases!("cell_local" "real_add", TYPES = "float")]),
    listed("__opencl_c_ext_fp32_global_atomic_min_max", "Atomic min and max of global floats", &[cases!("cell_group" "real_min_max", TYPES = "float")]),
    listed("__opencl_c_ext_fp32_local_atomic_min_max", "Atomic min and max of local floats", &[cases!("cell_local" "real_min_max", TYPES = "float")]),
    listed("__opencl_c_ext_fp64_global_atomic_add", "Atomic adding of global doubles", &[cases!("cell_group" "real_add", TYPES = "double")]),
    listed("__opencl_c_ext_fp64_local_atomic_add", "Atomic adding of local doubles", &[cases!("cell_local" "real_add", TYPES = "double")]),
    listed("__opencl_c_ext_fp64_global_atomic_min_max", "Atomic min and max of global doubles", &[cases!("cell_group" "real_min_max", TYPES = "double")]),
    listed("__opencl_c_ext_fp64_local_atomic_min_max", "Atomic min and max of local doubles", &[cases!("cell_local" "real_min_max", TYPES = "double")]),
    listed("__opencl_c_ext_fp16_global_atomic_add", "Atomic adding of global halves", &[cases!("cell_group" "real_add", TYPES = "half")]),
    listed("__opencl_c_ext_fp16_local_atomic_add", "Atomic adding of local halves", &[cases!("cell_local" "real_add", TYPES = "half")]),
    listed("__opencl_c_ext_fp16_global_atomic_min_max", "Atomic min and max of global halves", &[cases!("cell_group" "real_min_max", TYPES = "half")]),
    listed("__opencl_c_ext_fp16_local_atomic_min_max", "Atomic min and max of local halves", &[cases!("cell_local" "real_min_max", TYPES = "half")]),
    listed("__opencl_c_ext_fp16_global_atomic_load_store", "Atomic loads and stores of global halves", &[cases!("cell_group" "real_load_store")]),
    listed("__opencl_c_ext_fp16_local_atomic_load_store", "Atomic loads and stores of local halves", &[cases!("cell_local" "real_load_store")]),
];

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::super::{Case, Operands, Program};
    use super::*;
    use crate::protocol::feature::{ITEMS, Ran};

    #[test]
    fn names_are_distinct() {
        assert!(FEATURES.iter().map(|feature| feature.name).all_unique());
    }

    /// Each work item has run, and each work group is one sub-group, but no result is written.
    fn idle_run(case: &Case, operands: &Operands) -> Ran {
        let mut memory = operands.memory();
        let start = memory.len() - case.observed.len() * ITEMS;
        for i in 0..ITEMS {
            memory[i] = i as u32;
            for (row, (name, _)) in case.observed.iter().enumerate() {
                memory[start + row * ITEMS + i] = match name.as_str() {
                    "team" => 0,
                    "lane" => i as u32 % 64,
                    _ => 64,
                };
            }
        }
        Ran { memory, group_size: 64 }
    }

    /// This reads every file and works out every formula, so none can panic in a user's hands.
    #[test]
    fn a_kernel_that_leaves_its_results_alone_fails_each_case() {
        for test in FEATURES.iter().flat_map(|feature| feature.tests) {
            let Method::Cases(script) = test.method else { continue };
            for case in script.cases() {
                let source = Program::of(&[&case]).source;
                assert!(!source.contains('$') && !case.name.contains('$'), "{source}");
                for need in &case.needs {
                    assert!(
                        find(need).is_some() || CONDITIONS.iter().any(|(name, _)| name == need)
                    );
                }
                let operands = Operands::draw(&[&case], 1);
                let is_judged = operands.complaints(&idle_run(&case, &operands))[0].is_some();
                assert!(is_judged || case.formula == "found", "{}", case.name);
            }
        }
    }
}
