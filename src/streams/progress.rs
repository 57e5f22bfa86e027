//! Progress bars. They are drawn on stderr, and only if that is a terminal.

use std::sync::OnceLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

static BARS: OnceLock<MultiProgress> = OnceLock::new();

/// It goes when it is dropped.
pub fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:20}] {pos}/{len} {wide_msg}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::new(length).with_finish(ProgressFinish::AndClear);
    BARS.get_or_init(MultiProgress::new).add(bar.with_style(style))
}

/// Takes the bars off the screen while something is printed.
pub fn suspend<T>(print: impl FnOnce() -> T) -> T {
    match BARS.get() {
        Some(bars) => bars.suspend(print),
        None => print(),
    }
}
