//! `clinfo peak` on modelled GPUs, whose true speed is known.

use serde_json::Value;

use crate::support::Machine;

const LARGE_BUFFERS: &str = "0x1010 u64 0x1000000";

fn rows(machine: &Machine, flags: &str, status: i32) -> Vec<Value> {
    let json = machine.run(&format!("peak --json {flags}")).expect(status).json();
    json["devices"][0]["results"].as_array().unwrap().clone()
}

fn values(rows: &[Value]) -> Vec<f64> {
    rows.iter().map(|row| row["value"].as_f64().unwrap()).collect()
}

#[test]
fn the_peak_is_reached_whatever_number_of_compute_units_is_reported() {
    for (reported, units, lanes, mhz) in
        [(1, 128, 128, 2500), (128, 128, 128, 2500), (1, 20, 128, 1300), (9999, 2, 256, 800)]
    {
        let card = format!("0x1002 u32 {reported}\nmodel units={units} lanes={lanes} mhz={mhz}");
        let machine = Machine::modelled(1, &format!("{card}\n{LARGE_BUFFERS}"));
        let peak = f64::from(2 * units * lanes * mhz) / 1e3;
        let shares = values(&rows(&machine, "--compute-sp", 0)).into_iter().map(|v| v / peak);
        let shares = shares.collect::<Vec<_>>();
        assert!(shares.iter().all(|share| (0.95..=1.0).contains(share)), "{card}: {shares:?}");
    }
}

#[test]
fn so_is_the_bandwidth() {
    for reported in [1, 9999] {
        let card = format!("0x1002 u32 {reported}\n0x1010 u64 0x100000\nmodel units=8 bandwidth=2");
        let rates = values(&rows(&Machine::modelled(1, &card), "--global-bandwidth", 0));
        assert!(rates.iter().all(|rate| (1.9..=2.0).contains(rate)), "{rates:?}");
    }
}

#[test]
fn one_error_under_load_fails_a_row() {
    for test in ["--compute-sp", "--global-bandwidth", "--transfer-bandwidth", "--kernel-latency"] {
        for (place, launches) in [("finish", 0), ("finish", 3), ("enqueue", 0), ("enqueue", 12)] {
            let faults = [&format!("after:{launches}"), "once", "error:-5"];
            let faults = faults.map(|kind| format!("fault {place} {kind}\n")).concat();
            let rows = rows(&Machine::modelled(1, &faults), test, 1);
            let errors = rows.iter().filter_map(|row| row["error"].as_str()).collect::<Vec<_>>();
            assert!(errors.len() <= 2 && errors[0].contains("CL_OUT_OF_RESOURCES"), "{errors:?}");
        }
    }
}

#[test]
fn a_shape_that_is_always_refused_is_passed_over() {
    let rows = rows(&Machine::modelled(1, "model largest-group=64"), "--compute-sp", 0);
    assert!(rows.iter().all(|row| row["shape"]["work_group_size"] == 64));
}

#[test]
fn transfers_show_the_link_and_only_what_moves_nothing_is_zero_copy() {
    let transfers = |model| {
        let card = format!("0x1010 u64 0x100000\nmodel {model}");
        rows(&Machine::modelled(1, &card), "--transfer-bandwidth", 0)
    };
    let rows = transfers("map-us=0");
    let rates = values(&rows).into_iter().map(f64::round);
    assert_eq!(rates.collect::<Vec<_>>(), [12, 12, 12, 12, 25, 10, 25, 10, 25, 25].map(f64::from));
    assert_eq!(rows[9]["label"], "enqueueReadBuffer pinned");
    for (model, status) in [
        ("map-us=100", "ok"),
        ("map-us=1500", "ok"),
        ("map-us=100 link=450", "ok"),
        ("map-us=30000 link=1e9", "ok"),
        ("map-us=100 link=1e9", "zero-copy"),
    ] {
        let rows = transfers(model);
        assert_eq!([&rows[4]["status"], &rows[6]["status"]], [status; 2], "{model}");
    }
}

#[test]
fn clpeak_2s_flags_are_taken() {
    let machine = Machine::modelled(3, "");
    for (theirs, ours) in [
        ("global-memory-bandwidth", "global-bandwidth"),
        ("single-precision-compute", "compute-sp"),
        ("half-precision-compute", "compute-hp"),
        ("double-precision-compute", "compute-dp"),
        ("integer-compute", "compute-integer"),
        ("integer-compute-fast", "compute-intfast"),
        ("kernel-launch-latency", "kernel-latency"),
    ] {
        let rows = rows(&machine, &format!("--{theirs} --cl-device 1"), 0);
        assert!(rows.iter().all(|row| row["test"] == ours));
    }
    let run = |flags| machine.run(&format!("peak --json --kernel-latency {flags}"));
    let json = run("--cl-platform 0 --cl-device 0,2").expect(0).json();
    assert_eq!(
        json["devices"].as_array().unwrap().iter().map(|d| &d["id"]).collect::<Vec<_>>(),
        ["0:0", "0:2"]
    );
    assert_eq!(json["devices"][0]["results"][0]["value"].as_f64().map(f64::round), Some(5.0));
    run("--cl-device 0,3").expect(1).says("--cl-device 3 chooses no device");
    run("--cl-platform 1").expect(1).says("--cl-platform 1 chooses no device");
}
