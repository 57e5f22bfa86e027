//! Every parameter and every named value, against the registry's tables.

use std::collections::BTreeSet;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use crate::support::tables::{Parameter, named_values, parameters};
use crate::support::{Driver, Machine, Run, replace, wait_for};

const PLATFORM: &str = r#"platform
0x0902 str "Tables"
0x0901 str "OpenCL 1.0 "
0x0904 str "cl_khr_icd"
0x0920 str "T"
"#;

/// The parent device, partition type and so on, which only `-a` shows.
const BOOKKEEPING: [u32; 7] = [0x1031, 0x1042, 0x1046, 0x1047, 0x4054, 0x4057, 0x4058];

/// A profile's words for a reply of this C type, with `number` wherever one fits.
fn reply(c_type: &str, number: u64) -> String {
    let zeros = |count| format!("bytes {}", "00".repeat(count));
    match c_type {
        "char[]" => r#"str "text""#.into(),
        "const char*[]" => r#"strings "one" "two""#.into(),
        "cl_name_version[]" => r#"name_version "name" 1.2.3"#.into(),
        "cl_device_id" | "cl_device_id[]" => "size 0".into(),
        "cl_uchar[8]" => zeros(8),
        "cl_uchar[16]" | "cl_device_pci_bus_info_khr" => zeros(16),
        "cl_device_integer_dot_product_acceleration_properties" => zeros(24),
        "cl_device_topology_amd" => format!("u32 {number} 0 0 0 0 0"),
        "cl_queue_family_properties_intel[]" => format!("u64 0 {number} 0 0 0 0 0 0 0 0 0"),
        "cl_ulong[6]" => "u64 1 2 3 4 5 6".into(),
        "size_t[2]" => "size 1 2".into(),
        "size_t" | "size_t[]" | "cl_device_partition_property[]" | "?" => format!("size {number}"),
        "cl_bool" | "cl_int" | "cl_int[]" | "cl_uint" | "cl_uint[]" | "cl_version" => {
            format!("u32 {number}")
        }
        _ if c_type.ends_with("mem_cache_type") || c_type.ends_with("local_mem_type") => {
            format!("u32 {number}")
        }
        _ if c_type.ends_with("type_khr[]") => format!("u32 {number}"),
        _ => format!("u64 {number}"),
    }
}

fn statement(parameter: &Parameter, number: u64) -> String {
    match parameter.c_type {
        // The driver knows its own.
        "cl_platform_id" => String::new(),
        c_type => format!("{:#x} {}\n", parameter.id, reply(c_type, number)),
    }
}

/// A driver that answers everything, and claims only this version or extension.
fn answering_everything(gate: &str) -> Machine {
    // Some queries of these gates need more than the table can say.
    let (version, extension) = match gate {
        "1.2" => (gate, "cl_khr_fp64"),
        "cl_ext_float_atomics" => ("1.0", "cl_ext_float_atomics cl_khr_fp16 cl_khr_fp64"),
        "cl_amd_device_attribute_query" | "cl_arm_core_id" => ("2.0", gate),
        _ if gate.starts_with("cl_") => ("1.0", gate),
        _ => (gate, ""),
    };
    let answers = |is_platform| -> String {
        let own = parameters().filter(|p| p.is_platform == is_platform && !p.is_alias);
        // All bits, since some queries apply only if another has a certain one.
        own.map(|p| statement(&p, if p.c_type == "cl_bool" { 1 } else { 0x1f })).collect()
    };
    let claims = |version_id, extensions_id| {
        format!(
            "{version_id} str \"OpenCL {version} \"\n{extensions_id} str \"cl_khr_icd {extension}\"\n"
        )
    };
    let platform = answers(true) + &claims("0x0901", "0x0904");
    let device = answers(false) + &claims("0x102F", "0x1030");
    Machine::empty().with_profile("gpu", &format!("platform\n{platform}device\n{device}"))
}

/// The ids that raw output shows a value for, under any of their names.
fn shown_ids(run: &Run) -> BTreeSet<u32> {
    let has_value = |p: &Parameter| run.values(p.symbol).iter().any(|v| !v.contains(": get "));
    parameters().filter(has_value).map(|p| p.id).collect()
}

#[test]
fn all_252_are_asked_and_shown() {
    let machine = answering_everything("3.1");
    let raw = machine.run("-a --raw").expect(0);
    let all: BTreeSet<_> = parameters().map(|p| p.id).collect();
    assert_eq!(all.difference(&shown_ids(&raw)).collect::<Vec<_>>(), [&0; 0]);
    assert_eq!(all.len(), 252);
    assert!(!machine.stdout("-a").contains("<malformed"));
    machine.run("-a --json").expect(0).json();
}

#[test]
fn each_is_shown_once_its_gate_is_met() {
    let gated = || parameters().filter(|p| p.gate.len() > 1 && !BOOKKEEPING.contains(&p.id));
    let gates: BTreeSet<_> = gated().flat_map(|p| p.gate.split('|')).collect();
    let mut missing = Vec::new();
    for gate in gates {
        let shown = shown_ids(&answering_everything(gate).run("--raw").expect(0));
        let applicable = gated().filter(|p| p.gate.split('|').any(|own| own == gate));
        missing.extend(applicable.filter(|p| !shown.contains(&p.id)).map(|p| (gate, p.symbol)));
    }
    assert_eq!(missing, []);
}

#[test]
fn a_plain_1_0_device_is_shown_nothing_newer() {
    let shown = shown_ids(&answering_everything("1.0").run("--raw").expect(0));
    let applicable: BTreeSet<_> =
        parameters().filter(|p| matches!(p.gate, "1.0" | "cl_khr_icd")).map(|p| p.id).collect();
    let extra = parameters().filter(|p| shown.contains(&p.id) && !applicable.contains(&p.id));
    assert_eq!(
        extra.map(|p| p.symbol).collect::<Vec<_>>(),
        ["CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF"]
    );
}

#[test]
fn every_bit_and_enum_value_has_its_name() {
    let mut unnamed = Vec::new();
    for named in named_values() {
        let parameter = match (named.c_type, named.symbol) {
            // These print as numbers or addresses, and no reply has the others.
            ("cl_khronos_vendor_id" | "me_version_intel" | "avc_me_version_intel", _) => continue,
            ("cl_device_topology_amd", _) => continue,
            (_, "CL_DEVICE_TYPE_ALL" | "CL_DEVICE_PARTITION_BY_COUNTS_LIST_END") => continue,
            ("cl_command_queue_capabilities_intel", _) => {
                parameters().find(|p| p.c_type == "cl_queue_family_properties_intel[]")
            }
            (_, symbol) if symbol.starts_with("CL_AFFINITY") => {
                parameters().find(|p| p.symbol == "CL_DEVICE_AFFINITY_DOMAINS_EXT")
            }
            (c_type, _) => parameters().find(|p| p.c_type.trim_end_matches("[]") == c_type),
        };
        let parameter = parameter.expect(named.c_type);
        let line = statement(&parameter, named.value);
        let profile = if parameter.is_platform {
            format!("{PLATFORM}{line}")
        } else {
            format!("{PLATFORM}device\n{line}")
        };
        let arguments = format!("-a --prop {}", parameter.symbol);
        let run = Machine::empty().with_profile("gpu", &profile).run(&arguments).expect(0);
        let shown = run.values(parameter.symbol).concat();
        // A name may go without its suffix, as in C clinfo.
        if !shown.contains(&replace(named.symbol, "_(ARM|EXT|KHR)$", "")) {
            unnamed.push(format!("{} {shown}", named.symbol));
        }
    }
    assert_eq!(unnamed, [""; 0]);
}

#[test]
fn nvidias_query_without_a_type_may_have_either_width_or_be_refused() {
    let shown = |reply: &str| {
        let run = Machine::simulated("930mx", &format!("0x400B {reply}")).run("").expect(0);
        run.values("Max local memory per SM (NV)").concat()
    };
    assert_eq!(["u32 65536", "u64 233472", "error -30"].map(shown), ["65536", "233472", ""]);
}

#[test]
fn what_c_clinfo_gets_wrong_is_right() {
    let amd = Machine::simulated("amd-rocm", "").run("").expect(0);
    assert_eq!(amd.values("Device Topology (AMD)")[1], "PCI-E, 0000:c3:00.0");
    assert_eq!(amd.values("P2P devices (AMD)"), ["[ 0:1 ]", "[ 0:0 ]"]);

    let intel = Machine::simulated("intel-arc", "0x417E size 11\n0x417F size 22").run("").expect(0);
    assert_eq!(intel.values("Max planar YUV image size"), ["11x22 pixels"]);
    assert_eq!(intel.values("Capabilities")[0], "default");

    let local_add = Machine::simulated("intel-arc", "0x4231 u64 0x20000").run("--raw").expect(0);
    let capabilities = local_add.values("CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT");
    assert_eq!(capabilities, ["CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT"]);

    let after_a_large_size = "0x1041 size 0x500000000\n0x104B u32 64";
    let intel = Machine::simulated("intel-arc", after_a_large_size).run("").expect(0);
    assert_eq!(intel.values("Base address alignment for 2D image buffers"), ["64 bytes"]);

    let no_domain = "0x4008 u32 0x65\n0x4009 u32 8\n0x400A error -30";
    let nvidia = Machine::simulated("930mx", no_domain).run("").expect(0);
    assert_eq!(nvidia.values("Device Topology (NV)"), ["PCI-E, 0000:65:01.0"]);
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn pocl_answers_its_own_queries_on_a_remote_device() {
    // The server also takes the port after this one.
    let listen = |port| TcpListener::bind(("127.0.0.1", port)).ok()?.local_addr().ok();
    let port = wait_for("two free ports", || {
        Some(listen(0)?.port()).filter(|port| port.checked_add(1).and_then(listen).is_some())
    });
    let host = Machine::real(Driver::Pocl7);
    let mut server = host.program(Driver::pocl_server());
    server.args(["-a", "127.0.0.1", "-p", &port.to_string()]);
    let _server = Server(server.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_for("pocld", || TcpStream::connect(("127.0.0.1", port + 1)).ok());

    let client = Machine::real(Driver::Pocl7)
        .env("POCL_DEVICES", "remote")
        .env("POCL_REMOTE0_PARAMETERS", format!("127.0.0.1:{port}/0"));
    let json = client.run("--json --prop _POCL").expect(0).json();
    let device = &json["devices"][0]["online"][0];
    assert_eq!(device["CL_DEVICE_REMOTE_SERVER_IP_POCL"], "127.0.0.1");
    assert_eq!(device["CL_DEVICE_REMOTE_SERVER_PORT_POCL"], port);
    assert_eq!(device["CL_DEVICE_REMOTE_TRAFFIC_STATS_POCL"].as_array().unwrap().len(), 6);
    assert_eq!(host.stdout("--prop _POCL"), "");
}
