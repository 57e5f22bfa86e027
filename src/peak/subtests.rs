//! The calls that make up each test, and the labels of their rows.

use crate::protocol::{Subtest, Test, WIDTHS};

/// The end of the labels of the transfers with pinned memory.
pub const PINNED: &str = " pinned";

/// As much of a test as one call measures.
pub struct Part {
    pub test: Test,
    pub subtest: Subtest,
    /// One for each row.
    pub labels: Vec<String>,
    pub is_first: bool,
}

pub fn parts(test: Test) -> Vec<Part> {
    let subtests = match test {
        Test::GlobalBandwidth | Test::ComputeSp => widths("float"),
        Test::LocalMemoryBandwidth => widths("float")[..4].into(),
        Test::ImageMemoryBandwidth => vec![(Subtest::Width(4), vec!["float4".into()])],
        Test::ComputeHp => widths("half"),
        Test::ComputeDp => widths("double"),
        Test::ComputeInteger | Test::ComputeIntfast => widths("int"),
        Test::MixedPrecisionCompute => widths("mp"),
        Test::IntegerComputeChar => widths("char"),
        Test::IntegerComputeShort => widths("short"),
        Test::Int8DotProductCompute => widths("int8_dp"),
        Test::TransferBandwidth => transfers(),
        Test::KernelLatency => vec![(Subtest::Launch, vec!["Kernel launch latency".into()])],
        Test::Soak => Vec::new(),
    };
    let mut parts = Vec::new();
    for (subtest, labels) in subtests {
        parts.push(Part { test, subtest, labels, is_first: parts.is_empty() });
    }
    parts
}

fn widths(scalar: &str) -> Vec<(Subtest, Vec<String>)> {
    let label = |width| if width == 1 { scalar.into() } else { format!("{scalar}{width}") };
    WIDTHS.map(|width| (Subtest::Width(width), vec![label(width)])).into()
}

fn transfers() -> Vec<(Subtest, Vec<String>)> {
    let copies =
        |kind| vec![format!("enqueueWriteBuffer{kind}"), format!("enqueueReadBuffer{kind}")];
    let maps = [
        "enqueueMapBuffer(for read)",
        "memcpy from mapped ptr",
        "enqueueUnmap(after write)",
        "memcpy to mapped ptr",
    ];
    vec![
        (Subtest::BlockingCopy, copies("")),
        (Subtest::NonBlockingCopy, copies(" non-blocking")),
        (Subtest::Map, maps.map(String::from).into()),
        (Subtest::PinnedCopy, copies(PINNED)),
    ]
}
