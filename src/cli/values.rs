//! Values that several flags and variables take.

use std::env;
use std::time::Duration;

use anyhow::bail;
use jiff::{Span, SpanRelativeTo};

/// A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let time = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => duration_with_units(text.trim()),
    };
    time.filter(|time| !time.is_zero()).ok_or("expected a time above 0, such as 90s, 10m or 2h")
}

fn duration_with_units(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

pub fn parse_count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("expected a whole number from 1 up")
}

pub fn parse_switch(text: &str) -> Result<bool, &'static str> {
    match text {
        "0" => Ok(false),
        "1" => Ok(true),
        _ => Err("expected 0 or 1"),
    }
}

/// `None` if the variable is unset or empty.
pub fn variable<T>(
    name: &str,
    parse: fn(&str) -> Result<T, &'static str>,
) -> anyhow::Result<Option<T>> {
    let value = env::var_os(name).unwrap_or_default();
    let value = value.to_string_lossy();
    if value.trim().is_empty() {
        return Ok(None);
    }
    match parse(value.trim()) {
        Ok(parsed) => Ok(Some(parsed)),
        Err(problem) => bail!("invalid value '{value}' for {name}: {problem}"),
    }
}
