//! The names of bits and enum values, in the order they print.
//!
//! Odd spellings ("Opaqe", "Failurure", "DISPALY") are C clinfo's, and scripts match them.

#[derive(Debug)]
pub struct Name {
    pub value: u64,
    /// For raw and JSON output.
    pub symbol: &'static str,
    /// For the indented text.
    pub label: &'static str,
}

#[derive(Debug)]
pub struct Names {
    pub known: &'static [Name],
    /// The JSON key under which a bit field lists its names.
    pub key: &'static str,
    /// Bits that mean nothing in this field.
    pub ignored: u64,
    /// What goes before an enum value that has no name.
    pub unknown: Option<&'static str>,
}

impl Names {
    pub fn find(&self, value: u64) -> Option<&Name> {
        self.known.iter().find(|name| name.value == value)
    }
}

/// The symbol of one device type, or of all of them together.
pub fn type_symbol(device_type: u64) -> &'static str {
    DEVICE_TYPES.find(device_type).map_or("CL_DEVICE_TYPE_ALL", |name| name.symbol)
}

const PLAIN: Names = Names { known: &[], key: "capabilities", ignored: 0, unknown: None };

/// Declares `TABLE (field: value) { value SYMBOL "label" ... }`.
macro_rules! names {
    ($($table:ident $(($field:ident: $setting:expr))? {
        $($value:tt $symbol:ident $label:literal)*
    })*) => {$(
        pub const $table: &Names = &Names {
            known: &[$(Name { value: $value, symbol: stringify!($symbol), label: $label }),*],
            $($field: $setting,)?
            ..PLAIN
        };
    )*};
}

pub const TYPE_DEFAULT: u64 = 0x1;
pub const TYPE_CPU: u64 = 0x2;
pub const TYPE_GPU: u64 = 0x4;
pub const TYPE_ACCELERATOR: u64 = 0x8;
pub const TYPE_CUSTOM: u64 = 0x10;
pub const TYPE_ALL: u64 = 0xFFFF_FFFF;
pub const FP_FMA: u64 = 0x20;
pub const QUEUE_THREAD_LOCAL: u64 = 0x8000_0000;
pub const ARM_REGISTER_ALLOCATION: u64 = 0x10;

/// Half and double precision: correct rounding of divide and sqrt is a single-precision choice.
pub const OPTIONAL_FP_CONFIG: &Names = &Names { ignored: 0x80, ..*FP_CONFIG };

names! {
    DEVICE_TYPES (key: "type") {
        TYPE_CUSTOM CL_DEVICE_TYPE_CUSTOM "Custom"
        TYPE_ACCELERATOR CL_DEVICE_TYPE_ACCELERATOR "Accelerator"
        TYPE_GPU CL_DEVICE_TYPE_GPU "GPU"
        TYPE_CPU CL_DEVICE_TYPE_CPU "CPU"
        TYPE_DEFAULT CL_DEVICE_TYPE_DEFAULT "Default"
        0x1_0000_0000 CL_DEVICE_TYPE_RESERVED0_QCOM "Reserved (QCOM)"
    }
    FP_CONFIG (key: "config") {
        0x1 CL_FP_DENORM "Denormals"
        0x2 CL_FP_INF_NAN "Infinity and NANs"
        0x4 CL_FP_ROUND_TO_NEAREST "Round to nearest"
        0x8 CL_FP_ROUND_TO_ZERO "Round to zero"
        0x10 CL_FP_ROUND_TO_INF "Round to infinity"
        FP_FMA CL_FP_FMA "IEEE754-2008 fused multiply-add"
        0x40 CL_FP_SOFT_FLOAT "Support is emulated in software"
        0x80 CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT "Correctly-rounded divide and sqrt operations"
    }
    FP_ATOMICS (key: "config") {
        0x1 CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT "Global Load/Store"
        0x2 CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT "Global Add"
        0x4 CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT "Global Min/Max"
        0x10000 CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT "Local Load/Store"
        0x20000 CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT "Local Add"
        0x40000 CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT "Local Min/Max"
    }
    CACHE_TYPES {
        0 CL_NONE "None"
        1 CL_READ_ONLY_CACHE "Read-Only"
        2 CL_READ_WRITE_CACHE "Read/Write"
    }
    LOCAL_MEMORY_TYPES {
        0 CL_NONE "None"
        1 CL_LOCAL "Local"
        2 CL_GLOBAL "Global"
    }
    EXECUTION (key: "type") {
        0x1 CL_EXEC_KERNEL "Run OpenCL kernels"
        0x2 CL_EXEC_NATIVE_KERNEL "Run native kernels"
    }
    QUEUE_PROPERTIES (key: "queue_prop") {
        0x1 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE "Out-of-order execution"
        0x2 CL_QUEUE_PROFILING_ENABLE "Profiling"
        QUEUE_THREAD_LOCAL CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL "Local thread execution (Intel)"
        0x4 CL_QUEUE_ON_DEVICE "On device"
        0x8 CL_QUEUE_ON_DEVICE_DEFAULT "Default on device"
        0x2000_0000 CL_QUEUE_NO_SYNC_OPERATIONS_INTEL "No sync operations (Intel)"
        0x4000_0000 CL_QUEUE_RESERVED_QCOM "Reserved (QCOM)"
    }
    PARTITION_TYPES (unknown: Some("by <unknown>")) {
        0 CL_NONE "None"
        0x1086 CL_DEVICE_PARTITION_EQUALLY "equally"
        0x1087 CL_DEVICE_PARTITION_BY_COUNTS "by counts"
        0x1088 CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN "by affinity domain"
        0x4052 CL_DEVICE_PARTITION_BY_NAMES_INTEL "by names (Intel)"
    }
    PARTITION_TYPES_EXT (unknown: Some("by <unknown>")) {
        0 CL_NONE "None"
        0x4050 CL_DEVICE_PARTITION_EQUALLY_EXT "equally"
        0x4051 CL_DEVICE_PARTITION_BY_COUNTS_EXT "by counts"
        0x4052 CL_DEVICE_PARTITION_BY_NAMES_INTEL_EXT "by names (Intel)"
        0x4053 CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT "by affinity domain"
    }
    AFFINITY_DOMAINS (key: "domain") {
        0x1 CL_DEVICE_AFFINITY_DOMAIN_NUMA "NUMA"
        0x2 CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE "L4 cache"
        0x4 CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE "L3 cache"
        0x8 CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE "L2 cache"
        0x10 CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE "L1 cache"
        0x20 CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE "next partitionable"
    }
    AFFINITY_DOMAINS_EXT (unknown: Some("<unknown>")) {
        0x1 CL_AFFINITY_DOMAIN_L1_CACHE_EXT "L1 cache"
        0x2 CL_AFFINITY_DOMAIN_L2_CACHE_EXT "L2 cache"
        0x3 CL_AFFINITY_DOMAIN_L3_CACHE_EXT "L3 cache"
        0x4 CL_AFFINITY_DOMAIN_L4_CACHE_EXT "L4 cache"
        0x10 CL_AFFINITY_DOMAIN_NUMA_EXT "NUMA"
        0x100 CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT "next fissionable"
    }
    SVM {
        0x1 CL_DEVICE_SVM_COARSE_GRAIN_BUFFER "Coarse-grained buffer sharing"
        0x2 CL_DEVICE_SVM_FINE_GRAIN_BUFFER "Fine-grained buffer sharing"
        0x4 CL_DEVICE_SVM_FINE_GRAIN_SYSTEM "Fine-grained system sharing"
        0x8 CL_DEVICE_SVM_ATOMICS "Atomics"
    }
    UNIFIED_SVM {
        0x1 CL_SVM_CAPABILITY_SINGLE_ADDRESS_SPACE_KHR "single address space"
        0x2 CL_SVM_CAPABILITY_SYSTEM_ALLOCATED_KHR "system allocated"
        0x4 CL_SVM_CAPABILITY_DEVICE_OWNED_KHR "device owned"
        0x8 CL_SVM_CAPABILITY_DEVICE_UNASSOCIATED_KHR "device unassociated"
        0x10 CL_SVM_CAPABILITY_CONTEXT_ACCESS_KHR "context access"
        0x20 CL_SVM_CAPABILITY_HOST_OWNED_KHR "host owned"
        0x40 CL_SVM_CAPABILITY_HOST_READ_KHR "host read"
        0x80 CL_SVM_CAPABILITY_HOST_WRITE_KHR "host write"
        0x100 CL_SVM_CAPABILITY_HOST_MAP_KHR "host map"
        0x200 CL_SVM_CAPABILITY_DEVICE_READ_KHR "device read"
        0x400 CL_SVM_CAPABILITY_DEVICE_WRITE_KHR "device write"
        0x800 CL_SVM_CAPABILITY_DEVICE_ATOMIC_ACCESS_KHR "device atomic access"
        0x1000 CL_SVM_CAPABILITY_CONCURRENT_ACCESS_KHR "concurrent access"
        0x2000 CL_SVM_CAPABILITY_CONCURRENT_ATOMIC_ACCESS_KHR "concurrent atomic access"
        0x4000 CL_SVM_CAPABILITY_INDIRECT_ACCESS_KHR "indirect access"
    }
    ATOMICS {
        0x1 CL_DEVICE_ATOMIC_ORDER_RELAXED "relaxed"
        0x2 CL_DEVICE_ATOMIC_ORDER_ACQ_REL "acquire/release"
        0x4 CL_DEVICE_ATOMIC_ORDER_SEQ_CST "sequentially-consistent"
        0x8 CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM "work-item scope"
        0x10 CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP "work-group scope"
        0x20 CL_DEVICE_ATOMIC_SCOPE_DEVICE "device scope"
        0x40 CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES "all-devices scope"
    }
    DEVICE_ENQUEUE {
        0x1 CL_DEVICE_QUEUE_SUPPORTED "supported"
        0x2 CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT "replaceable default queue"
    }
    DOT_PRODUCT_INPUTS {
        0x1 CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED "4x8-bit packed"
        0x2 CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT "4x8-bit"
    }
    // The fields of a struct, by position.
    DOT_PRODUCT_ACCELERATION {
        0 signed_accelerated "Signed"
        1 unsigned_accelerated "Unsigned"
        2 mixed_signedness_accelerated "Mixed signedness"
        3 accumulating_saturating_signed_accelerated "Signed, saturating"
        4 accumulating_saturating_unsigned_accelerated "Unsigned, saturating"
        5 accumulating_saturating_mixed_signedness_accelerated "Mixed signedness, saturating"
    }
    KERNEL_CLOCKS {
        0x1 CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR "device scope"
        0x2 CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR "work-group scope"
        0x4 CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR "sub-group scope"
    }
    COMMAND_BUFFER {
        0x1 CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR "kernel printf"
        0x2 CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR "device side enqueue"
        0x4 CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR "simultaneous use"
        0x8 CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR "out of order"
        0x10 CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR "multiple queues"
        0x100 CL_COMMAND_BUFFER_CAPABILITY_PROFILING_POCL "profiling (pocl)"
    }
    PLATFORM_COMMAND_BUFFER {
        0x1 CL_COMMAND_BUFFER_PLATFORM_UNIVERSAL_SYNC_KHR "universal sync"
        0x2 CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR "remap queues"
        0x4 CL_COMMAND_BUFFER_PLATFORM_AUTOMATIC_REMAP_KHR "automatic remap"
    }
    MUTABLE_DISPATCH {
        0x1 CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR "Global Offset"
        0x2 CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR "Global Size"
        0x4 CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR "Local Size"
        0x8 CL_MUTABLE_DISPATCH_ARGUMENTS_KHR "Arguments"
        0x10 CL_MUTABLE_DISPATCH_EXEC_INFO_KHR "Exec Info"
    }
    TERMINATION (key: "terminate") {
        0x1 CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR "Context"
    }
    MEMORY_HANDLES {
        0x2060 CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR "Opaque FD"
        0x2061 CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR "Opaqe Win32"
        0x2062 CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KMT_KHR "Opaque Win32 KMT"
        0x2063 CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KHR "D3D11 Texture"
        0x2064 CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KMT_KHR "D3D11 Texture KMT"
        0x2065 CL_EXTERNAL_MEMORY_HANDLE_D3D12_HEAP_KHR "D3D12 Heap"
        0x2066 CL_EXTERNAL_MEMORY_HANDLE_D3D12_RESOURCE_KHR "D3D12 Resource"
        0x2067 CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR "DMA buffer"
        0x2069 CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_NAME_KHR "Opaque Win32 name"
        0x2070 CL_EXTERNAL_MEMORY_HANDLE_ANDROID_HARDWARE_BUFFER_KHR "Android hardware buffer"
    }
    SEMAPHORE_TYPES {
        1 CL_SEMAPHORE_TYPE_BINARY_KHR "Binary"
    }
    SEMAPHORE_HANDLES {
        0x2055 CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR "Opaque FD"
        0x2056 CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR "Opaque Win32"
        0x2057 CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KMT_KHR "Opaque Win32 KMT"
        0x2058 CL_SEMAPHORE_HANDLE_SYNC_FD_KHR "Sync FD"
        0x2059 CL_SEMAPHORE_HANDLE_D3D12_FENCE_KHR "D3D12 Fence"
        0x2068 CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_NAME_KHR "Opaque Win32 name"
    }
    INTEL_FEATURES (key: "features_intel") {
        0x1 CL_DEVICE_FEATURE_FLAG_DP4A_INTEL "DP4A"
        0x2 CL_DEVICE_FEATURE_FLAG_DPAS_INTEL "DPAS"
    }
    INTEL_ARBITRATION {
        0x10022 CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_OLDEST_FIRST_INTEL "Oldest first"
        0x10023 CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_ROUND_ROBIN_INTEL "Round robin"
        0x10024 CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_AFTER_DEPENDENCY_ROUND_ROBIN_INTEL "Round robin after a dependency"
        0x10026 CL_KERNEL_EXEC_INFO_THREAD_ARBITRATION_POLICY_STALL_BASED_ROUND_ROBIN_INTEL "Round robin on a stall"
    }
    INTEL_USM {
        0x1 CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL "USM access"
        0x2 CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL "USM atomic access"
        0x4 CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL "USM concurrent access"
        0x8 CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL "USM concurrent atomic access"
    }
    INTEL_QUEUE_CAPABILITIES {
        0x1 CL_QUEUE_CAPABILITY_CREATE_SINGLE_QUEUE_EVENTS_INTEL "create single-queue events"
        0x2 CL_QUEUE_CAPABILITY_CREATE_CROSS_QUEUE_EVENTS_INTEL "create cross-queue events"
        0x4 CL_QUEUE_CAPABILITY_SINGLE_QUEUE_EVENT_WAIT_LIST_INTEL "single-queue wait list"
        0x8 CL_QUEUE_CAPABILITY_CROSS_QUEUE_EVENT_WAIT_LIST_INTEL "cross-queue wait list"
        0x100 CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_INTEL "transfer buffer"
        0x200 CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_RECT_INTEL "transfer buffer rect"
        0x400 CL_QUEUE_CAPABILITY_MAP_BUFFER_INTEL "map buffer"
        0x800 CL_QUEUE_CAPABILITY_FILL_BUFFER_INTEL "fill buffer"
        0x1000 CL_QUEUE_CAPABILITY_TRANSFER_IMAGE_INTEL "transfer image"
        0x2000 CL_QUEUE_CAPABILITY_MAP_IMAGE_INTEL "map image"
        0x4000 CL_QUEUE_CAPABILITY_FILL_IMAGE_INTEL "fill image"
        0x8000 CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_IMAGE_INTEL "transfer buffer to image"
        0x10000 CL_QUEUE_CAPABILITY_TRANSFER_IMAGE_BUFFER_INTEL "transfer image to buffer"
        0x100_0000 CL_QUEUE_CAPABILITY_MARKER_INTEL "marker enqueue"
        0x200_0000 CL_QUEUE_CAPABILITY_BARRIER_INTEL "barrier enqueue"
        0x400_0000 CL_QUEUE_CAPABILITY_KERNEL_INTEL "kernel enqueue"
    }
    INTEROPS {
        0x2008 CL_GL_CONTEXT_KHR "GL"
        0x2009 CL_EGL_DISPALY_KHR "EGL"
        0x200A CL_GLX_DISPLAY_KHR "GLX"
        0x200B CL_WGL_HDC_KHR "WGL"
        0x200C CL_CGL_SHAREGROUP_KHR "CGL"
        0x2025 CL_CONTEXT_ADAPTER_D3D9_KHR "D3D9 (KHR)"
        0x2026 CL_CONTEXT_ADAPTER_D3D9EX_KHR "D3D9Ex (KHR)"
        0x2027 CL_CONTEXT_ADAPTER_DXVA_KHR "DXVA (KHR)"
        0x4014 CL_CONTEXT_D3D10_DEVICE_KHR "D3D10"
        0x401D CL_CONTEXT_D3D11_DEVICE_KHR "D3D11"
        0x4026 CL_CONTEXT_D3D9_DEVICE_INTEL "D3D9 (INTEL)"
        0x4072 CL_CONTEXT_D3D9EX_DEVICE_INTEL "D3D9Ex (INTEL)"
        0x4073 CL_CONTEXT_DXVA_DEVICE_INTEL "DXVA (INTEL)"
        0x4097 CL_CONTEXT_VA_API_DISPLAY_INTEL "VA-API"
    }
    ARM_SCHEDULING (key: "scheduling controls") {
        0x1 CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM "Kernel batching"
        0x2 CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM "Work-group batch size"
        0x4 CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM "Work-group batch size modifier"
        0x8 CL_DEVICE_SCHEDULING_DEFERRED_FLUSH_ARM "Deferred flush"
        ARM_REGISTER_ALLOCATION CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM "Register allocation"
        0x20 CL_DEVICE_SCHEDULING_WARP_THROTTLING_ARM "Warp throttling"
        0x40 CL_DEVICE_SCHEDULING_COMPUTE_UNIT_BATCH_QUEUE_SIZE_ARM "Compute unit batch queue size"
        0x80 CL_DEVICE_SCHEDULING_COMPUTE_UNIT_LIMIT_ARM "Compute unit limit"
    }
    ARM_TERMINATION (key: "terminate") {
        0x1 CL_DEVICE_CONTROLLED_TERMINATION_SUCCESS_ARM "Controlled Success"
        0x2 CL_DEVICE_CONTROLLED_TERMINATION_FAILURE_ARM "Controlled Failurure"
        0x4 CL_DEVICE_CONTROLLED_TERMINATION_QUERY_ARM "Query"
    }
    IMG_MEMORY {
        0x1 CL_MEM_ALLOC_RELAX_REQUIREMENTS_IMG "relaxed requirements"
        0x2 CL_MEM_ALLOC_GPU_WRITE_COMBINE_IMG "GPU write-combined"
        0x4 CL_MEM_ALLOC_GPU_CACHED_IMG "GPU cached"
        0x8 CL_MEM_ALLOC_CPU_LOCAL_IMG "CPU local"
        0x10 CL_MEM_ALLOC_GPU_LOCAL_IMG "GPU local"
        0x20 CL_MEM_ALLOC_GPU_PRIVATE_IMG "GPU private"
    }
    IMG_SCHEDULING (key: "scheduling controls") {
        0x1 CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_LINEAR_ORDER_IMG "linear order"
        0x2 CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_MORTON_ORDER_IMG "Morton order"
        0x4 CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_TWOD_MORTON_ORDER_IMG "2D Morton order"
        0x8 CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_THREED_MORTON_ORDER_IMG "3D Morton order"
        0x100 CL_DEVICE_WORK_GROUP_ARBITRATION_ALGORITHM_TASK_DEMAND_IMG "task-demand arbitration"
        0x200 CL_DEVICE_WORK_GROUP_ARBITRATION_ALGORITHM_ROUND_ROBIN_IMG "round-robin arbitration"
        0x400 CL_DEVICE_WORK_GROUP_EXECUTE_COUNT_IMG "execute count"
    }
}
