//! Device queries of OpenCL 1.0 to 3.1, some of which began as extensions.

use super::names::*;
use super::param::{Gate::*, Kind::*, *};

pub const fn since(major: u32, minor: u32) -> Gate {
    Gate::Since(CL_DEVICE_VERSION, major, minor)
}

pub const fn ext(name: &'static str) -> Gate {
    Gate::Lists(CL_DEVICE_EXTENSIONS, name)
}

pub const GPU: Gate = AnyBit(CL_DEVICE_TYPE, TYPE_GPU);
pub const FP16: Gate = ext("cl_khr_fp16");
pub const FP64: Gate =
    Any(&[ext("cl_khr_fp64"), ext("cl_amd_fp64"), ext("cl_APPLE_fp64_basic_ops")]);
pub(super) const IMAGES: Gate = nonzero(CL_DEVICE_IMAGE_SUPPORT);
const IMAGES_FROM_BUFFERS: Gate =
    Any(&[All(&[IMAGES, since(2, 0)]), ext("cl_khr_image2d_from_buffer")]);
const VERSIONED: Gate = Any(&[since(3, 0), ext("cl_khr_extended_versioning")]);
const UUIDS: Gate = Any(&[since(3, 1), ext("cl_khr_device_uuid")]);
const DOT_PRODUCT: Gate = Any(&[since(3, 1), ext("cl_khr_integer_dot_product")]);
const SPIRV_QUERIES: Gate = Any(&[since(3, 1), ext("cl_khr_spirv_queries")]);

params! { Device:
    /// Whether it is a GPU, CPU, accelerator or custom device, and the default one
    CL_DEVICE_TYPE = 0x1000, Bits(DEVICE_TYPES), Always;
    /// The vendor's number, usually its PCI id
    CL_DEVICE_VENDOR_ID = 0x1001, Hex, Always;
    /// How many cores or multiprocessors run work groups
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002, Uint, Always;
    /// How many dimensions a launch can have
    CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS = 0x1003, Uint, Always;
    /// The most work items in one work group
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004, Size, Always;
    /// The most work items along each dimension of a work group
    CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005, Extents, Always;
    /// The vector width that kernels should use for char
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR = 0x1006, Uint, Always;
    /// The vector width that kernels should use for short
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT = 0x1007, Uint, Always;
    /// The vector width that kernels should use for int
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT = 0x1008, Uint, Always;
    /// The vector width that kernels should use for long
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG = 0x1009, Uint, Always;
    /// The vector width that kernels should use for float
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT = 0x100A, Uint, Always;
    /// The vector width that kernels should use for double; 0 if it lacks the type
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100B, Uint, Always;
    /// The highest clock rate
    CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100C, Uint, Always, Megahertz;
    /// The width of a pointer to global memory
    CL_DEVICE_ADDRESS_BITS = 0x100D, Uint, Always, Bits;
    /// How many read-only images a kernel can take
    CL_DEVICE_MAX_READ_IMAGE_ARGS = 0x100E, Uint, IMAGES;
    /// How many write-only images a kernel can take
    CL_DEVICE_MAX_WRITE_IMAGE_ARGS = 0x100F, Uint, IMAGES;
    /// The largest single buffer or image
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010, Ulong, Always, Bytes;
    /// The greatest width of a 1D or 2D image
    CL_DEVICE_IMAGE2D_MAX_WIDTH = 0x1011, Size, IMAGES, Pixels;
    /// The greatest height of a 2D image
    CL_DEVICE_IMAGE2D_MAX_HEIGHT = 0x1012, Size, IMAGES, Pixels;
    /// The greatest width of a 3D image
    CL_DEVICE_IMAGE3D_MAX_WIDTH = 0x1013, Size, IMAGES, Pixels;
    /// The greatest height of a 3D image
    CL_DEVICE_IMAGE3D_MAX_HEIGHT = 0x1014, Size, IMAGES, Pixels;
    /// The greatest depth of a 3D image
    CL_DEVICE_IMAGE3D_MAX_DEPTH = 0x1015, Size, IMAGES, Pixels;
    /// Whether kernels can use images
    CL_DEVICE_IMAGE_SUPPORT = 0x1016, Bool, Always;
    /// The room for all of a kernel's arguments together
    CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017, Size, Always, Bytes;
    /// How many image samplers a kernel can use
    CL_DEVICE_MAX_SAMPLERS = 0x1018, Uint, IMAGES;
    /// The alignment that a sub-buffer's offset needs
    CL_DEVICE_MEM_BASE_ADDR_ALIGN = 0x1019, Uint, Always, Bits;
    /// An alignment that suits every built-in type
    CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE = 0x101A, Uint, Always, Bytes;
    /// The rounding modes and IEEE features of float (fp32)
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B, Bits(FP_CONFIG), Always;
    /// Whether global memory is cached, and for writes too
    CL_DEVICE_GLOBAL_MEM_CACHE_TYPE = 0x101C, Enum(CACHE_TYPES), Always;
    /// The length of a line in the cache of global memory
    CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE = 0x101D, Uint, nonzero(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE), Bytes;
    /// The size of the cache of global memory
    CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101E, Ulong, nonzero(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE), Bytes;
    /// The size of global memory: a card's VRAM, or a share of the host's RAM
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F, Ulong, Always, Bytes;
    /// The largest buffer in constant memory
    CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020, Ulong, Always, Bytes;
    /// How many pointers to constant memory a kernel can take
    CL_DEVICE_MAX_CONSTANT_ARGS = 0x1021, Uint, Always;
    /// Whether local memory is hardware of its own, or lies in global memory
    CL_DEVICE_LOCAL_MEM_TYPE = 0x1022, Enum(LOCAL_MEMORY_TYPES), Always;
    /// The local memory that one work group can share
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023, Ulong, nonzero(CL_DEVICE_LOCAL_MEM_TYPE), Bytes;
    /// Whether its memory corrects errors (ECC)
    CL_DEVICE_ERROR_CORRECTION_SUPPORT = 0x1024, Bool, Always;
    /// The tick of the clock that times events
    CL_DEVICE_PROFILING_TIMER_RESOLUTION = 0x1025, Size, Always, Nanoseconds;
    /// Whether the lowest byte of a number comes first
    CL_DEVICE_ENDIAN_LITTLE = 0x1026, Bool, Always;
    /// Whether it can take work
    CL_DEVICE_AVAILABLE = 0x1027, Bool, Always;
    /// Whether the driver can compile source code
    CL_DEVICE_COMPILER_AVAILABLE = 0x1028, Bool, Always;
    /// Whether it runs host functions as well as OpenCL kernels
    CL_DEVICE_EXECUTION_CAPABILITIES = 0x1029, Bits(EXECUTION), Always;
    /// Whether the host's queues can run out of order, and time commands
    CL_DEVICE_QUEUE_PROPERTIES = 0x102A, Bits(QUEUE_PROPERTIES), Always;
    /// The device's name
    CL_DEVICE_NAME = 0x102B, Text, Always;
    /// Who made the device
    CL_DEVICE_VENDOR = 0x102C, Text, Always;
    /// The driver's version, in the vendor's own form
    CL_DRIVER_VERSION = 0x102D, Text, Always;
    /// FULL_PROFILE, or EMBEDDED_PROFILE for the reduced standard
    CL_DEVICE_PROFILE = 0x102E, Text, Always;
    /// The device's OpenCL version, then the vendor's own words
    CL_DEVICE_VERSION = 0x102F, Text, Always;
    /// The device's extensions
    CL_DEVICE_EXTENSIONS = 0x1030, Text, Always;
    /// The number of the platform that it belongs to
    CL_DEVICE_PLATFORM = 0x1031, PlatformHandle, Always;
    /// The rounding modes and IEEE features of double (fp64)
    CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032, Bits(OPTIONAL_FP_CONFIG), FP64;
    /// The vector width that kernels should use for half; 0 if it lacks the type
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF = 0x1034, Uint, since(1, 1);
    /// Whether it shares its memory with the host
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035, Bool, since(1, 1);
    /// The vector width that the hardware has for char
    CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR = 0x1036, Uint, since(1, 1);
    /// The vector width that the hardware has for short
    CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT = 0x1037, Uint, since(1, 1);
    /// The vector width that the hardware has for int
    CL_DEVICE_NATIVE_VECTOR_WIDTH_INT = 0x1038, Uint, since(1, 1);
    /// The vector width that the hardware has for long
    CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG = 0x1039, Uint, since(1, 1);
    /// The vector width that the hardware has for float
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A, Uint, since(1, 1);
    /// The vector width that the hardware has for double; 0 if it lacks the type
    CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE = 0x103B, Uint, since(1, 1);
    /// The vector width that the hardware has for half; 0 if it lacks the type
    CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF = 0x103C, Uint, since(1, 1);
    /// The newest OpenCL C that it has with all older features; 3.0 devices often say 1.2
    CL_DEVICE_OPENCL_C_VERSION = 0x103D, Text, since(1, 1);
    /// Whether the driver can link programs that were compiled apart
    CL_DEVICE_LINKER_AVAILABLE = 0x103E, Bool, since(1, 2);
    /// The kernels that come ready-made with the device
    CL_DEVICE_BUILT_IN_KERNELS = 0x103F, Text, since(1, 2);
    /// The longest 1D image that can be made from a buffer
    CL_DEVICE_IMAGE_MAX_BUFFER_SIZE = 0x1040, Size, All(&[IMAGES, since(1, 2)]), Pixels;
    /// The longest array of 1D or 2D images
    CL_DEVICE_IMAGE_MAX_ARRAY_SIZE = 0x1041, Size, All(&[IMAGES, since(1, 2)]), Images;
    /// The device that a sub-device was split from
    CL_DEVICE_PARENT_DEVICE = 0x1042, DeviceHandle, since(1, 2);
    /// How many sub-devices it can be split into
    CL_DEVICE_PARTITION_MAX_SUB_DEVICES = 0x1043, Uint, since(1, 2);
    /// The ways in which it can be split into sub-devices
    CL_DEVICE_PARTITION_PROPERTIES = 0x1044, Partitions, since(1, 2);
    /// The caches and NUMA nodes along which it can be split
    CL_DEVICE_PARTITION_AFFINITY_DOMAIN = 0x1045, Bits(AFFINITY_DOMAINS), since(1, 2);
    /// How a sub-device was split off
    CL_DEVICE_PARTITION_TYPE = 0x1046, Partitions, since(1, 2);
    /// How many references there are to the device
    CL_DEVICE_REFERENCE_COUNT = 0x1047, Uint, since(1, 2);
    /// Whether programs should themselves synchronize memory shared with other APIs
    CL_DEVICE_PREFERRED_INTEROP_USER_SYNC = 0x1048, Bool, since(1, 2);
    /// The room for what a kernel prints
    CL_DEVICE_PRINTF_BUFFER_SIZE = 0x1049, Size, since(1, 2), Bytes;
    /// The alignment of rows in a 2D image made from a buffer
    CL_DEVICE_IMAGE_PITCH_ALIGNMENT = 0x104A, Uint, IMAGES_FROM_BUFFERS, Pixels;
    /// The alignment of the memory behind a 2D image made from a buffer
    CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT = 0x104B, Uint, IMAGES_FROM_BUFFERS, Bytes;
    /// How many images a kernel can both read and write
    CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 0x104C, Uint, All(&[IMAGES, since(2, 0)]);
    /// The largest variable at program scope
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE = 0x104D, Size, since(2, 0), Bytes;
    /// Whether the queues that kernels fill can run out of order, and time commands
    CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES = 0x104E, Bits(QUEUE_PROPERTIES), since(2, 0);
    /// The best size for a queue that kernels fill
    CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE = 0x104F, Uint, since(2, 0), Bytes;
    /// The largest queue that kernels can fill
    CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE = 0x1050, Uint, since(2, 0), Bytes;
    /// How many queues for kernels to fill a context can have
    CL_DEVICE_MAX_ON_DEVICE_QUEUES = 0x1051, Uint, since(2, 0);
    /// How many events such a device-side queue can have in use
    CL_DEVICE_MAX_ON_DEVICE_EVENTS = 0x1052, Uint, since(2, 0);
    /// How finely it shares virtual memory, and so pointers, with the host
    CL_DEVICE_SVM_CAPABILITIES = 0x1053, Bits(SVM), Any(&[since(2, 0), ext("cl_amd_svm")]);
    /// The room in which variables at program scope stay fast
    CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = 0x1054, Size, since(2, 0), Bytes;
    /// How many pipes a kernel can take
    CL_DEVICE_MAX_PIPE_ARGS = 0x1055, Uint, since(2, 0);
    /// How many reservations a work item can hold on one pipe
    CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS = 0x1056, Uint, since(2, 0);
    /// The largest packet that a pipe carries
    CL_DEVICE_PIPE_MAX_PACKET_SIZE = 0x1057, Uint, since(2, 0), Bytes;
    /// The best alignment for atomics in fine-grained SVM; 0 is the type's own
    CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = 0x1058, Uint, since(2, 0), Bytes;
    /// The best alignment for atomics in global memory; 0 is the type's own
    CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = 0x1059, Uint, since(2, 0), Bytes;
    /// The best alignment for atomics in local memory; 0 is the type's own
    CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT = 0x105A, Uint, since(2, 0), Bytes;
    /// The intermediate languages that it loads, such as SPIR-V_1.2
    CL_DEVICE_IL_VERSION = 0x105B, Text, Any(&[since(2, 1), ext("cl_khr_il_program")]);
    /// The most sub-groups in one work group
    CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105C, Uint, since(2, 1);
    /// Whether one sub-group can wait for another without a deadlock
    CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105D, Bool, since(2, 1);
    /// The device's OpenCL version, with its patch level
    CL_DEVICE_NUMERIC_VERSION = 0x105E, Version, VERSIONED;
    /// The device's extensions, each with its version
    CL_DEVICE_EXTENSIONS_WITH_VERSION = 0x1060, NameVersions, VERSIONED;
    /// The intermediate languages that it loads, such as SPIR-V, each with its version
    CL_DEVICE_ILS_WITH_VERSION = 0x1061, NameVersions, VERSIONED;
    /// The ready-made kernels, each with its version
    CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION = 0x1062, NameVersions, VERSIONED;
    /// The memory orders and scopes that atomic operations can have
    CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES = 0x1063, Bits(ATOMICS), since(3, 0);
    /// The memory orders and scopes that fences can have
    CL_DEVICE_ATOMIC_FENCE_CAPABILITIES = 0x1064, Bits(ATOMICS), since(3, 0);
    /// Whether a launch's size need not be a multiple of its work group's
    CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065, Bool, since(3, 0);
    /// Every version of OpenCL C that it compiles
    CL_DEVICE_OPENCL_C_ALL_VERSIONS = 0x1066, NameVersions, since(3, 0);
    /// Work groups run best in multiples of this, such as a warp or wavefront
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x1067, Size, since(3, 0);
    /// Whether kernels can reduce, scan and broadcast across a work group
    CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 0x1068, Bool, since(3, 0);
    /// Whether one pointer type can reach global, local and private memory
    CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069, Bool, since(3, 0);
    /// An id of this very device, the same in other APIs
    CL_DEVICE_UUID_KHR = 0x106A, Uuid, UUIDS;
    /// An id of the driver's build, the same in other APIs
    CL_DRIVER_UUID_KHR = 0x106B, Uuid, UUIDS;
    /// Whether it has a LUID, which is Windows' id for an adapter
    CL_DEVICE_LUID_VALID_KHR = 0x106C, Bool, UUIDS;
    /// Windows' id for the adapter, until the next restart
    CL_DEVICE_LUID_KHR = 0x106D, Luid, UUIDS;
    /// Which node it is of the adapter that its LUID names
    CL_DEVICE_NODE_MASK_KHR = 0x106E, Hex, UUIDS;
    /// The optional features of OpenCL C 3.0 that it has
    CL_DEVICE_OPENCL_C_FEATURES = 0x106F, NameVersions, since(3, 0);
    // pocl sends 32 bits.
    /// Whether kernels can launch kernels, and change their default queue
    CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES = 0x1070, NarrowBits(DEVICE_ENQUEUE), since(3, 0);
    /// Whether kernels can pass data through pipes
    CL_DEVICE_PIPE_SUPPORT = 0x1071, Bool, since(3, 0);
    /// The newest Khronos test suite that it claims to have passed
    CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED = 0x1072, Text, since(3, 0);
    /// The inputs that integer dot products can take
    CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES = 0x1073, Bits(DOT_PRODUCT_INPUTS), DOT_PRODUCT;
    /// Which dot products of 8-bit vectors the hardware speeds up
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT = 0x1074, DotProductAcceleration, DOT_PRODUCT;
    /// Which dot products of four bytes in a word the hardware speeds up
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED = 0x1075, DotProductAcceleration, DOT_PRODUCT;
    /// The instruction sets that SPIR-V modules may import
    CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS = 0x12B9, Strings, SPIRV_QUERIES;
    /// The extensions that SPIR-V modules may use
    CL_DEVICE_SPIRV_EXTENSIONS = 0x12BA, Strings, SPIRV_QUERIES;
    /// The capabilities that SPIR-V modules may declare
    CL_DEVICE_SPIRV_CAPABILITIES = 0x12BB, SpirvCapabilities, SPIRV_QUERIES;
}
