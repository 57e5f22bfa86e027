//! Device queries of the KHR and EXT extensions.

use super::core::*;
use super::names::*;
use super::param::{Gate::*, Kind::*, Width::*, *};

pub const FISSION: Gate = ext("cl_ext_device_fission");
const EXTERNAL_MEMORY: Gate = ext("cl_khr_external_memory");
const FLOAT_ATOMICS: Gate = ext("cl_ext_float_atomics");
const ATOMIC_COUNTERS: Gate =
    Any(&[ext("cl_ext_atomic_counters_32"), ext("cl_ext_atomic_counters_64")]);

params! { Device:
    // Intel's FPGA runtime sends 32 bits.
    /// The rounding modes and IEEE features of half (fp16)
    CL_DEVICE_HALF_FP_CONFIG = 0x1033, NarrowBits(OPTIONAL_FP_CONFIG), FP16;
    /// The version in CL_DEVICE_OPENCL_C_VERSION, with its patch level
    CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR = 0x105F, Version, ext("cl_khr_extended_versioning");
    /// The scopes of the clocks that kernels can read
    CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR = 0x1076, Bits(KERNEL_CLOCKS), ext("cl_khr_kernel_clock");
    /// What this device can do with each kind of shared virtual memory
    CL_DEVICE_SVM_TYPE_CAPABILITIES_KHR = 0x1077, BitsList(UNIFIED_SVM), ext("cl_khr_unified_svm");
    /// The properties that a command buffer's queue may have
    CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR = 0x129A, Bits(QUEUE_PROPERTIES), ext("cl_khr_command_buffer");
    /// What recorded command buffers can contain and do
    CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR = 0x12A9, Bits(COMMAND_BUFFER), ext("cl_khr_command_buffer");
    /// The properties that a command buffer's queue must have
    CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR = 0x12AA, Bits(QUEUE_PROPERTIES), ext("cl_khr_command_buffer");
    /// How many devices it synchronizes with in a command buffer, without the host
    CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR = 0x12AB, Uint, ext("cl_khr_command_buffer_multi_device");
    /// The devices that it synchronizes with in a command buffer, without the host
    CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR = 0x12AC, DeviceHandles, ext("cl_khr_command_buffer_multi_device");
    /// What can be changed in a launch after it was recorded
    CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR = 0x12B0, Bits(MUTABLE_DISPATCH), ext("cl_khr_command_buffer_mutable_dispatch");
    /// Whether a context's work can be aborted, under the query's old id
    CL_DEVICE_TERMINATE_CAPABILITY_KHR_1x = 0x200F, Bits(TERMINATION), ext("cl_khr_terminate_context");
    /// Whether a context's work can be aborted
    CL_DEVICE_TERMINATE_CAPABILITY_KHR = 0x2031, Bits(TERMINATION), ext("cl_khr_terminate_context");
    /// How many named sub-group barriers a work group can have
    CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR = 0x2035, Uint, ext("cl_khr_subgroup_named_barrier");
    /// The kinds of semaphore that it has
    CL_DEVICE_SEMAPHORE_TYPES_KHR = 0x204C, Enums(U32, SEMAPHORE_TYPES), ext("cl_khr_semaphore");
    /// The handles from which it can import a semaphore
    CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x204D, Enums(U32, SEMAPHORE_HANDLES), ext("cl_khr_external_semaphore");
    /// The handles as which it can export a semaphore
    CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x204E, Enums(U32, SEMAPHORE_HANDLES), ext("cl_khr_external_semaphore");
    /// The handles from which it can import memory, such as dma-buf
    CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x204F, Enums(U32, MEMORY_HANDLES), EXTERNAL_MEMORY;
    /// The handles whose imported images are taken to lie row by row
    CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR = 0x2052, Enums(U32, MEMORY_HANDLES), EXTERNAL_MEMORY;
    /// How many atomic counters a kernel can take
    CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT = 0x4032, Uint, ATOMIC_COUNTERS;
    /// The device that a sub-device was split from
    CL_DEVICE_PARENT_DEVICE_EXT = 0x4054, DeviceHandle, FISSION;
    /// The ways in which it can be split into sub-devices
    CL_DEVICE_PARTITION_TYPES_EXT = 0x4055, Enums(U64, PARTITION_TYPES_EXT), FISSION;
    /// The caches and NUMA nodes along which it can be split
    CL_DEVICE_AFFINITY_DOMAINS_EXT = 0x4056, Enums(U64, AFFINITY_DOMAINS_EXT), FISSION;
    /// How many references there are to the device
    CL_DEVICE_REFERENCE_COUNT_EXT = 0x4057, Uint, FISSION;
    /// How a sub-device was split off
    CL_DEVICE_PARTITION_STYLE_EXT = 0x4058, Enums(U64, PARTITION_TYPES_EXT), FISSION;
    /// The versions that it loads of SPIR, the forerunner of SPIR-V
    CL_DEVICE_SPIR_VERSIONS = 0x40E0, Text, ext("cl_khr_spir");
    /// Its PCI address
    CL_DEVICE_PCI_BUS_INFO_KHR = 0x410F, PciKhr, ext("cl_khr_pci_bus_info");
    /// The version of C++ for OpenCL that it compiles
    CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT = 0x4230, Version, ext("cl_ext_cxx_for_opencl");
    /// The atomic operations that it has on float
    CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4231, Bits(FP_ATOMICS), FLOAT_ATOMICS;
    /// The atomic operations that it has on double
    CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4232, Bits(FP_ATOMICS), All(&[FLOAT_ATOMICS, FP64]);
    /// The atomic operations that it has on half
    CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT = 0x4233, Bits(FP_ATOMICS), All(&[FLOAT_ATOMICS, FP16]);
}
