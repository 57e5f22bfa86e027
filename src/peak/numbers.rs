//! Times and rates as text.

pub fn seconds(seconds: f64) -> String {
    format!("{seconds:.*} s", usize::from(seconds < 10.0))
}

/// Two decimals, or as many as it takes not to print a simulator's rate as zero.
pub fn number(value: f64) -> String {
    let decimals = if value < 0.01 { (1.0 - value.log10().floor()).min(12.0) as usize } else { 2 };
    format!("{value:.decimals$}")
}
