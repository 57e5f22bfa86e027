//! The calls that make up each test, and the labels of their rows.

use crate::protocol::{Subtest, Test, WIDTHS};

pub fn subtests(test: Test) -> Vec<(Subtest, Vec<String>)> {
    let labelled = |subtest, labels: &[&str]| (subtest, labels.iter().map(|&l| l.into()).collect());
    let scalar = match test {
        Test::GlobalBandwidth | Test::ComputeSp => "float",
        Test::ComputeHp => "half",
        Test::ComputeDp => "double",
        Test::ComputeInteger | Test::ComputeIntfast => "int",
        Test::Soak => return Vec::new(),
        Test::KernelLatency => return vec![labelled(Subtest::Launch, &["Kernel launch latency"])],
        Test::TransferBandwidth => {
            let copies = ["enqueueWriteBuffer", "enqueueReadBuffer"];
            let unblocked = copies.map(|label| format!("{label} non-blocking"));
            let maps = [
                "enqueueMapBuffer(for read)",
                "memcpy from mapped ptr",
                "enqueueUnmap(after write)",
                "memcpy to mapped ptr",
            ];
            return vec![
                labelled(Subtest::Copy { blocking: true }, &copies),
                (Subtest::Copy { blocking: false }, unblocked.into()),
                labelled(Subtest::Map, &maps),
                (Subtest::PinnedCopy, copies.map(|label| format!("{label} pinned")).into()),
            ];
        }
    };
    let label = |width| if width == 1 { scalar.into() } else { format!("{scalar}{width}") };
    WIDTHS.map(|width| (Subtest::Width(width), vec![label(width)])).into()
}
