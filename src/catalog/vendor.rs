//! Device queries of vendors' extensions.

use super::core::*;
use super::names::*;
use super::param::{Gate::*, Kind::*, Width::*, *};
use super::platform::*;

const NVIDIA: Gate = ext("cl_nv_device_attribute_query");
/// No extension announces pocl's queries, and its platform can be renamed.
const POCL: Gate = Any(&[
    Contains(CL_PLATFORM_NAME, "Portable Computing Language"),
    Contains(CL_PLATFORM_VERSION, "PoCL"),
]);
const AMD: Gate = ext("cl_amd_device_attribute_query");
const AMD_GPU: Gate = All(&[AMD, GPU]);
/// The extension's version cannot be asked, so the platform's stands in for it.
const AMD_GPU_V4: Gate = All(&[AMD_GPU, platform_since(2, 0)]);
const AMD_P2P: Gate = ext("cl_amd_copy_buffer_p2p");
const INTEL: Gate = ext("cl_intel_device_attribute_query");
pub const USM: Gate = ext("cl_intel_unified_shared_memory");
const AVC_MOTION_ESTIMATION: Gate = ext("cl_intel_device_side_avc_motion_estimation");
const ARM_SCHEDULING_CONTROLS: Gate = ext("cl_arm_scheduling_controls");
const ARM_SCHEDULES: Gate =
    All(&[ARM_SCHEDULING_CONTROLS, nonzero(CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM)]);
const ARM_ALLOCATES_REGISTERS: Gate = All(&[
    ARM_SCHEDULING_CONTROLS,
    AnyBit(CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM, ARM_REGISTER_ALLOCATION),
]);
const IMG_SAFETY: Gate = ext("cl_img_safety_mechanisms");

params! { Device:
    /// The first number of CUDA's compute capability
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, Uint, NVIDIA;
    /// The second number of CUDA's compute capability
    CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0x4001, Uint, NVIDIA;
    /// The 32-bit registers that one work group can use
    CL_DEVICE_REGISTERS_PER_BLOCK_NV = 0x4002, Uint, NVIDIA;
    /// How many work items run in step, as a warp
    CL_DEVICE_WARP_SIZE_NV = 0x4003, Uint, NVIDIA;
    /// Whether it can copy while a kernel runs
    CL_DEVICE_GPU_OVERLAP_NV = 0x4004, Bool, NVIDIA;
    /// Whether a watchdog ends kernels that run long
    CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV = 0x4005, Bool, NVIDIA;
    /// Whether it uses the host's memory, as on a Jetson
    CL_DEVICE_INTEGRATED_MEMORY_NV = 0x4006, Bool, NVIDIA;
    /// How many engines can copy while a kernel runs
    CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV = 0x4007, Uint, NVIDIA;
    /// The bus in its PCI address
    CL_DEVICE_PCI_BUS_ID_NV = 0x4008, Uint, NVIDIA;
    /// The device number in its PCI address
    CL_DEVICE_PCI_SLOT_ID_NV = 0x4009, Uint, NVIDIA;
    /// The domain in its PCI address
    CL_DEVICE_PCI_DOMAIN_ID_NV = 0x400A, Uint, NVIDIA;
    /// The local memory that a multiprocessor's work groups divide
    CL_DEVICE_MAX_LOCAL_MEMORY_PER_SM_NV = 0x400B, Uint, NVIDIA;

    /// A time in seconds and nanoseconds, then bytes requested, received, submitted and sent
    CL_DEVICE_REMOTE_TRAFFIC_STATS_POCL = 0x4501, Array(U64, 6), POCL;
    /// The address of the server that a remote device is on
    CL_DEVICE_REMOTE_SERVER_IP_POCL = 0x4503, Text, POCL;
    /// The port of the server that a remote device is on
    CL_DEVICE_REMOTE_SERVER_PORT_POCL = 0x4504, Uint, POCL;

    /// The work-group size that the driver uses unless a kernel asks for more
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD = 0x4030, Size, AMD_GPU_V4;
    /// The largest work group that a kernel can ask for
    CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD = 0x4031, Size, AMD_GPU_V4;
    /// The room in which constant memory stays fast
    CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD = 0x4033, Ulong, AMD_GPU_V4, Bytes;
    /// The chip's PCI device id
    CL_DEVICE_PCIE_ID_AMD = 0x4034, Hex, AMD_GPU;
    /// The nanoseconds from 1970 to the zero of the clock that times events
    CL_DEVICE_PROFILING_TIMER_OFFSET_AMD = 0x4036, Ulong, AMD;
    /// Its PCI address, without the domain
    CL_DEVICE_TOPOLOGY_AMD = 0x4037, PciAmd, AMD;
    /// The name that the card is sold under
    CL_DEVICE_BOARD_NAME_AMD = 0x4038, Text, AMD;
    /// The free global memory, and its largest block, in KiB
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD = 0x4039, Array(Word, 2), AMD_GPU;
    /// The steps in which real-time queues reserve compute units
    CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD = 0x403A, Uint, AMD_GPU;
    /// How many SIMD units a compute unit has
    CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD = 0x4040, Uint, AMD_GPU;
    /// How many lanes a SIMD unit has
    CL_DEVICE_SIMD_WIDTH_AMD = 0x4041, Uint, AMD_GPU;
    /// How many operations one instruction holds for each lane
    CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD = 0x4042, Uint, AMD_GPU;
    /// How many work items run in step, as a wavefront
    CL_DEVICE_WAVEFRONT_WIDTH_AMD = 0x4043, Uint, AMD_GPU;
    /// How many channels global memory has
    CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD = 0x4044, Uint, AMD_GPU;
    /// How many banks each channel of global memory has
    CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD = 0x4045, Uint, AMD_GPU;
    /// The width of a bank of global memory
    CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD = 0x4046, Uint, AMD_GPU, Bytes;
    /// The local memory that a compute unit's work groups divide
    CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD = 0x4047, Uint, AMD_GPU, Bytes;
    /// How many banks local memory has
    CL_DEVICE_LOCAL_MEM_BANKS_AMD = 0x4048, Uint, AMD_GPU;
    /// Whether a profiler can trace its threads
    CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD = 0x4049, Bool, AMD_GPU;
    /// The generation of its graphics core, such as the 11 of gfx1100
    CL_DEVICE_GFXIP_MAJOR_AMD = 0x404A, Uint, AMD_GPU;
    /// The revision of its graphics core within the generation
    CL_DEVICE_GFXIP_MINOR_AMD = 0x404B, Uint, AMD_GPU;
    /// How many compute queues the hardware runs side by side
    CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD = 0x404C, Uint, AMD_GPU_V4;
    /// How many queues can have real-time priority
    CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD = 0x404D, Uint, AMD_GPU_V4;
    /// How many compute units real-time queues can reserve
    CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD = 0x404E, Uint, AMD_GPU_V4;
    /// How many devices it can copy to directly, peer to peer
    CL_DEVICE_NUM_P2P_DEVICES_AMD = 0x4088, Uint, AMD_P2P;
    /// The devices that it can copy to directly, peer to peer
    CL_DEVICE_P2P_DEVICES_AMD = 0x4089, DeviceHandles, All(&[AMD_P2P, nonzero(CL_DEVICE_NUM_P2P_DEVICES_AMD)]);
    /// The largest size of one of AMD's hardware semaphores
    CL_DEVICE_MAX_SEMAPHORE_SIZE_AMD = 0xF051, Uint, AMD;

    /// The version of its video motion estimator
    CL_DEVICE_ME_VERSION_INTEL = 0x407E, Uint, ext("cl_intel_advanced_motion_estimation");
    /// The sets of graphics and video APIs that one context can share with
    CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL = 0x4104, Interops, ext("cl_intel_simultaneous_sharing");
    /// How many sets of APIs one context can choose from to share with
    CL_DEVICE_NUM_SIMULTANEOUS_INTEROPS_INTEL = 0x4105, Uint, ext("cl_intel_simultaneous_sharing");
    /// The sub-group sizes that a kernel can demand
    CL_DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108, Sizes, ext("cl_intel_required_subgroup_size");
    /// The version of the H.264 motion estimator that kernels can call
    CL_DEVICE_AVC_ME_VERSION_INTEL = 0x410B, Uint, AVC_MOTION_ESTIMATION;
    /// Whether a kernel can sample images as well as estimate motion
    CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL = 0x410C, Bool, AVC_MOTION_ESTIMATION;
    /// Whether a kernel that estimates motion can be preempted
    CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL = 0x410D, Bool, AVC_MOTION_ESTIMATION;
    /// The greatest width of a planar YUV image, such as NV12
    CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL = 0x417E, Size, ext("cl_intel_planar_yuv"), Pixels;
    /// The greatest height of a planar YUV image, such as NV12
    CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL = 0x417F, Size, ext("cl_intel_planar_yuv"), Pixels;
    /// Its kinds of engine, with the number and abilities of their queues
    CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL = 0x418B, QueueFamilies, ext("cl_intel_command_queue_families");
    /// How it can use unified shared memory that stays on the host
    CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL = 0x4190, Bits(INTEL_USM), USM;
    /// How it can use unified shared memory that stays on the device
    CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL = 0x4191, Bits(INTEL_USM), USM;
    /// How it can use memory that moves between it and the host
    CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4192, Bits(INTEL_USM), USM;
    /// How it can use memory that moves among several devices
    CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4193, Bits(INTEL_USM), USM;
    /// How it can use ordinary host memory, as from malloc
    CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL = 0x4194, Bits(INTEL_USM), USM;
    // No specification has these two. Intel's FPGA emulator tests that both are `size_t`.
    /// How many of an FPGA's pipes the host can read
    CL_DEVICE_MAX_HOST_READ_PIPES_INTEL = 0x4211, Size, ext("cl_intel_fpga_host_pipe");
    /// How many of an FPGA's pipes the host can write
    CL_DEVICE_MAX_HOST_WRITE_PIPES_INTEL = 0x4212, Size, ext("cl_intel_fpga_host_pipe");
    /// The version of its architecture
    CL_DEVICE_IP_VERSION_INTEL = 0x4250, Version, INTEL;
    /// The model's number, which for a GPU is its PCI device id
    CL_DEVICE_ID_INTEL = 0x4251, Uint, INTEL;
    /// How many slices the GPU has
    CL_DEVICE_NUM_SLICES_INTEL = 0x4252, Uint, INTEL;
    /// The most sub-slices in a slice
    CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL = 0x4253, Uint, INTEL;
    /// The most execution units in a sub-slice
    CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL = 0x4254, Uint, INTEL;
    /// How many threads an execution unit holds at once
    CL_DEVICE_NUM_THREADS_PER_EU_INTEL = 0x4255, Uint, INTEL;
    /// Whether it has the dot-product (DP4A) and matrix (DPAS) instructions
    CL_DEVICE_FEATURE_CAPABILITIES_INTEL = 0x4256, Bits(INTEL_FEATURES), INTEL;
    // These four are private to Intel's GPU runtime, and have no extension of their own.
    /// The orders in which a kernel can ask an execution unit to run its threads
    CL_DEVICE_SUPPORTED_THREAD_ARBITRATION_POLICY_INTEL = 0x4208, Enums(U32, INTEL_ARBITRATION), INTEL;
    /// The numbers of threads that an execution unit can be set to hold
    CL_DEVICE_EU_THREAD_COUNTS_INTEL = 0x1000A, Ints, INTEL;
    /// Four letters that name the driver's line, such as 0x454e4831
    CL_DEVICE_DRIVER_VERSION_INTEL = 0x10010, Hex, INTEL;
    /// How many slices a queue can choose from
    CL_DEVICE_SLICE_COUNT_INTEL = 0x10020, Size, INTEL;

    /// The temperature of the FPGA's die
    CL_DEVICE_CORE_TEMPERATURE_ALTERA = 0x40F3, Int, ext("cl_altera_device_temperature"), Celsius;

    /// How finely it shares virtual memory with the host, in Arm's form for OpenCL 1.2
    CL_DEVICE_SVM_CAPABILITIES_ARM = 0x40B6, Bits(SVM), ext("cl_arm_shared_virtual_memory");
    /// A bit for each core id that is present
    CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM = 0x40BF, Ulong, All(&[ext("cl_arm_core_id"), platform_since(1, 2)]);
    /// A bit for each job slot that a queue can be tied to
    CL_DEVICE_JOB_SLOTS_ARM = 0x41E0, Uint, ext("cl_arm_job_slot_selection");
    /// What a program can tune in how work is batched and scheduled
    CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM = 0x41E4, Bits(ARM_SCHEDULING), ARM_SCHEDULING_CONTROLS;
    /// The most warps that a kernel can have on one compute unit
    CL_DEVICE_MAX_WARP_COUNT_ARM = 0x41EA, Uint, ARM_SCHEDULES;
    /// The numbers of registers that a kernel can be compiled for
    CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM = 0x41EB, Ints, ARM_ALLOCATES_REGISTERS;
    /// The ways in which a kernel can end its own launch early
    CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM = 0x41EE, Bits(ARM_TERMINATION), ext("cl_arm_controlled_kernel_termination");

    /// The spare room that imported host memory needs at its end
    CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM = 0x40A0, Size, ext("cl_qcom_ext_host_ptr"), Bytes;
    /// The device's page size, to which imported host memory is aligned
    CL_DEVICE_PAGE_SIZE_QCOM = 0x40A1, Size, ext("cl_qcom_ext_host_ptr"), Bytes;
    /// How many launches a recordable queue can hold
    CL_DEVICE_RECORDABLE_QUEUE_MAX_SIZE = 0x41DE, Uint, ext("cl_qcom_recordable_queues");

    /// The placement and caching flags that an allocation can have
    CL_DEVICE_MEMORY_CAPABILITIES_IMG = 0x40D8, Bits(IMG_MEMORY), ext("cl_img_mem_properties");
    /// The shared virtual memory that remains while work groups are protected
    CL_DEVICE_WORKGROUP_PROTECTION_SVM_CAPABILITIES_IMG = 0x40DA, Bits(SVM), IMG_SAFETY;
    /// Whether kernels can launch kernels while work groups are protected
    CL_DEVICE_WORKGROUP_PROTECTION_DEVICE_ENQUEUE_CAPABILITIES_IMG = 0x40DB, Bits(DEVICE_ENQUEUE), IMG_SAFETY;
    /// The memory that its safety mechanisms can use
    CL_DEVICE_SAFETY_MEM_SIZE_IMG = 0x40DC, Ulong, IMG_SAFETY, Bytes;
    /// What a program can choose in the order of work groups
    CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_IMG = 0x4222, Bits(IMG_SCHEDULING), ext("cl_img_scheduling_controls");
}
