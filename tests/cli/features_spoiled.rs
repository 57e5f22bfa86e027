//! A check that cannot fail is a defect, so each feature is spoiled here, and its row must fail.

use serde_json::Value;

use crate::support::{Driver, Machine};

#[derive(Clone, Copy)]
enum Spoil {
    /// The built-in gives one more than it should.
    Off(&'static str),
    /// The built-in does nothing, and gives 0.
    Idle(&'static str),
    /// This stands before the source. The failure has the words that follow.
    Source(&'static str, &'static str),
    /// The host's function does nothing.
    Call(&'static str),
    /// The query with this id and symbol fails.
    Query(&'static str, &'static str),
}

use Spoil::*;

/// Features that one spoiled function is enough for share a line.
#[rustfmt::skip]
const ON_INTEL: &[(&str, Spoil)] = &[
    ("work-items", Off("get_num_groups")),
    ("math", Off("cbrt")),
    ("integers __opencl_c_int64", Off("mul_hi")),
    ("relational", Idle("isgreater")),
    ("conversions", Source("#define convert_int_rtp convert_int_rtn", "convert_int_rtp")),
    ("vectors", Idle("vstore8")),
    ("vload-half", Source("#define vstore_half_rtz vstore_half_rte", "vstore_half_rtz")),
    ("barriers", Idle("barrier")),
    ("cl_khr_byte_addressable_store", Source("#define barrier(flags)", "local store")),
    ("async-copies", Source("#define async_work_group_copy(to, from, count, event) event", "async_work_group_copy")),
    ("atomics", Idle("atomic_sub")),
    ("c11-atomics __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices", Idle("atomic_fetch_sub_explicit")),
    ("images __opencl_c_images cl_khr_image2d_from_buffer __opencl_c_read_write_images", Off("read_imagei")),
    ("cl_khr_3d_image_writes __opencl_c_3d_image_writes cl_khr_depth_images", Idle("write_imagef")),
    ("subgroups __opencl_c_subgroups cl_khr_subgroup_extended_types", Off("sub_group_reduce_add")),
    ("uneven-work-groups", Off("get_num_groups")),
    ("printf", Source("#define printf(format, key, ...) printf(format, key + 1, __VA_ARGS__)", "printf")),
    ("opencl-c-1.1 opencl-c-1.2 opencl-c-2.0 opencl-c-3.0 opencl-c-3.1", Source("#define return return 1 +", "structure")),
    ("cl_khr_fp64 __opencl_c_fp64", Source("#define cbrt(x) cbrt((float)(x))", "cbrt(double)")),
    ("cl_khr_fp16", Off("cbrt")),
    ("cl_khr_global_int32_base_atomics cl_khr_local_int32_base_atomics cl_khr_int64_base_atomics", Off("atom_xchg")),
    ("cl_khr_global_int32_extended_atomics cl_khr_local_int32_extended_atomics cl_khr_int64_extended_atomics", Idle("atom_xor")),
    ("cl_ext_float_atomics", Idle("atomic_fetch_min_explicit")),
    ("cl_khr_extended_bit_ops", Off("bit_reverse")),
    ("cl_khr_integer_dot_product __opencl_c_integer_dot_product_input_4x8bit", Off("dot_acc_sat")),
    ("__opencl_c_integer_dot_product_input_4x8bit_packed", Off("dot_4x8packed_us_int")),
    ("cl_khr_kernel_clock", Idle("clock_read_device")),
    ("cl_khr_subgroup_non_uniform_vote", Idle("sub_group_elect")),
    ("cl_khr_subgroup_ballot", Off("sub_group_ballot_find_msb")),
    ("cl_khr_subgroup_non_uniform_arithmetic", Off("sub_group_non_uniform_reduce_mul")),
    ("cl_khr_subgroup_clustered_reduce", Off("sub_group_clustered_reduce_max")),
    ("cl_khr_subgroup_shuffle", Off("sub_group_shuffle_xor")),
    ("cl_khr_subgroup_shuffle_relative", Off("sub_group_shuffle_up")),
    ("cl_khr_subgroup_rotate", Off("sub_group_rotate")),
    ("__opencl_c_work_group_collective_functions", Off("work_group_scan_inclusive_add")),
    ("__opencl_c_generic_address_space", Idle("to_local")),
    ("__opencl_c_program_scope_global_variables", Source("#define primes primes[] = {0, 0, 0, 0}, others", "initial value")),
    ("__opencl_c_pipes", Idle("get_pipe_num_packets")),
    ("__opencl_c_device_enqueue", Idle("enqueue_kernel")),
    ("buffers", Call("clEnqueueCopyBuffer")),
    ("buffers", Call("clEnqueueCopyBufferRect")),
    ("buffers", Call("clEnqueueFillBuffer")),
    ("sub-buffers", Call("clCreateSubBuffer")),
    ("events", Call("clCreateUserEvent")),
    ("events", Call("clGetEventProfilingInfo")),
    ("binaries cl_khr_spir", Call("clCreateProgramWithBinary")),
    ("linking cl_khr_spirv_linkonce_odr", Call("clLinkProgram")),
    ("sub-devices", Call("clCreateSubDevices")),
    ("svm", Call("clSVMAlloc")),
    ("spirv", Call("clCreateProgramWithIL")),
    ("cl_khr_il_program", Call("clCreateProgramWithILKHR")),
    ("cl_khr_command_buffer", Call("clEnqueueCommandBufferKHR")),
    ("cl_khr_suggested_local_work_size", Call("clGetKernelSuggestedLocalWorkSizeKHR")),
    ("cl_khr_icd", Query("920", "CL_PLATFORM_ICD_SUFFIX_KHR")),
    ("cl_khr_device_uuid", Query("106B", "CL_DRIVER_UUID")),
    ("cl_khr_spirv_queries", Query("12BA", "CL_DEVICE_SPIRV_EXTENSIONS")),
];

#[rustfmt::skip]
const ON_POCL_7: &[(&str, Spoil)] = &[
    ("cl_khr_subgroups", Source("#undef sub_group_reduce_add\n#define sub_group_reduce_add(x) x", "sub_group_reduce_add")),
    (
        "__opencl_c_ext_fp32_global_atomic_add __opencl_c_ext_fp32_local_atomic_add __opencl_c_ext_fp64_global_atomic_add __opencl_c_ext_fp64_local_atomic_add",
        Idle("atomic_fetch_sub_explicit"),
    ),
    (
        "__opencl_c_ext_fp32_global_atomic_min_max __opencl_c_ext_fp32_local_atomic_min_max __opencl_c_ext_fp64_global_atomic_min_max __opencl_c_ext_fp64_local_atomic_min_max",
        Idle("atomic_fetch_max_explicit"),
    ),
];

/// No driver here that computes lists these. Intel's has what they need, or `spoil.c` supplies it.
#[rustfmt::skip]
const SUPPLIED: &[(&str, Spoil)] = &[
    ("cl_khr_priority_hints cl_khr_throttle_hints", Call("clCreateCommandQueueWithProperties")),
    ("cl_khr_create_command_queue", Call("clCreateCommandQueueWithPropertiesKHR")),
    ("cl_khr_semaphore", Call("clCreateSemaphoreWithPropertiesKHR")),
    ("cl_khr_spirv_no_integer_wrap_decoration cl_khr_expect_assume", Call("clCreateProgramWithIL")),
    ("cl_khr_extended_versioning", Query("105E", "CL_DEVICE_NUMERIC_VERSION")),
];

/// Whether a line above spoils it. `features.rs` spoils the simplest kernel.
pub fn is_spoiled(name: &str) -> bool {
    let mut lines = [ON_INTEL, ON_POCL_7, SUPPLIED].into_iter().flatten();
    name == "kernels" || lines.any(|(names, _)| names.split(' ').any(|own| own == name))
}

/// The rows of these features, and no others.
fn rows(machine: &Machine, names: &str) -> Vec<Value> {
    let requirement = |name| if name == "spirv" { "spirv>=1.0" } else { name };
    let flags: Vec<_> =
        names.split(' ').map(|name| format!("--require {}", requirement(name))).collect();
    let run = machine.run(&format!("check --run --json {}", flags.join(" ")));
    let rows = run.json()["devices"][0]["features"].as_array().unwrap().clone();
    assert!(rows.iter().map(|row| &row["name"]).eq(names.split(' ')), "{run:?}");
    let all_work = rows.iter().all(|row| row["result"] == "works");
    assert_eq!(run.status == Some(0), all_work, "{run:?}");
    rows
}

fn assert_each_fails(mut machine: Machine, lines: &[(&str, Spoil)]) {
    for &(names, spoil) in lines {
        let (source, call, named) = match spoil {
            Off(name) => (format!("#define {name}(...) ({name}(__VA_ARGS__) + 1)"), "", name),
            Idle(name) => (format!("#undef {name}\n#define {name}(...) 0"), "", name),
            Source(text, named) => (text.into(), "", named),
            Call(name) => (String::new(), name, name),
            Query(id, symbol) => (String::new(), id, symbol),
        };
        machine = machine.env("SPOIL_SOURCE", source).env("SPOIL_CALL", call);
        for row in rows(&machine, names) {
            let result = row["result"].as_str().unwrap();
            let is_named = row["detail"].as_str().unwrap().contains(named);
            assert!(!["works", "untested"].contains(&result) && is_named, "{named}: {row}");
        }
    }
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run --all runs it"]
fn slow_the_first_half_on_intels_runtime() {
    assert_each_fails(Machine::real(Driver::Intel).spoiled(""), &ON_INTEL[..ON_INTEL.len() / 2]);
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run --all runs it"]
fn slow_the_second_half_on_intels_runtime() {
    assert_each_fails(Machine::real(Driver::Intel).spoiled(""), &ON_INTEL[ON_INTEL.len() / 2..]);
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run --all runs it"]
fn slow_those_that_only_pocl_7_lists() {
    assert_each_fails(Machine::real(Driver::Pocl7).spoiled(""), ON_POCL_7);
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn those_that_only_gpus_list() {
    let names = SUPPLIED.iter().map(|(names, _)| *names).collect::<Vec<_>>().join(" ");
    let machine = Machine::real(Driver::Intel).spoiled("").env("SPOIL_CLAIMS", &names);
    assert!(rows(&machine, &names).iter().all(|row| row["result"] == "works"));
    assert_each_fails(machine, SUPPLIED);
}

#[test]
fn a_claim_without_anything_behind_it_fails() {
    let names = "cl_khr_mipmap_image cl_khr_mipmap_image_writes cl_khr_pci_bus_info cl_khr_extended_bit_ops";
    let machine = Machine::real(Driver::Pocl).spoiled("").env("SPOIL_CLAIMS", names);
    let results: Vec<Value> =
        rows(&machine, names).iter().map(|row| row["result"].clone()).collect();
    assert_eq!(results, ["unbuildable", "unbuildable", "failed", "unbuildable"]);
}
