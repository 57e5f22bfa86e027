//! Where a JSON report or snapshot starts and ends in a text, found without building it.

use super::reports::check_limit;

/// What a report or a snapshot starts with, as written or with its keys sorted. The first two start
/// no object within one.
const FIRST_KEYS: [&str; 4] = ["\"platforms\"", "\"format\"", "\"devices\"", "\"clinfo\""];

/// After prose, it is known by its first key.
pub fn start(text: &str) -> Option<usize> {
    if text.trim_start().starts_with('{') {
        return text.find('{');
    }
    text.match_indices('{').map(|(at, _)| at).find(|&at| opens(&text[at..], &FIRST_KEYS))
}

fn opens(object: &str, keys: &[&str]) -> bool {
    let first = object[1..].trim_start();
    keys.iter().any(|key| first.starts_with(key))
}

/// The length of the object that the text starts with. One that is cut off ends where the next
/// report begins. It is an error if it lists too many platforms or devices.
pub fn length(text: &str) -> anyhow::Result<usize> {
    let (mut in_string, mut is_escaped) = (false, false);
    // The last string, and the last key of the outermost object.
    let (mut string, mut section) = (0..0, "");
    let (mut depth, mut platforms, mut devices, mut is_device_list) = (0_usize, 0, 0, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' if at > 0 && opens(&text[at..], &FIRST_KEYS[..2]) => return Ok(at),
            b'"' if !is_escaped => {
                in_string ^= true;
                string = if in_string { at + 1..at + 1 } else { string.start..at };
            }
            _ if in_string => {}
            b':' if depth == 1 => (section, platforms, devices) = (&text[string.clone()], 0, 0),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Ok(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
        if in_string || !matches!(byte, b'[' | b',') || !matches!(section, "platforms" | "devices")
        {
            continue;
        }
        if byte == b'[' && depth == 4 {
            let key = &text[string.clone()];
            is_device_list = matches!(key, "online" | "offline" | "devices" | "offline_devices");
        }
        let has_item = !text[at + 1..].trim_start().starts_with(']');
        platforms += usize::from(has_item && depth == 2);
        devices += usize::from(has_item && depth == 4 && is_device_list);
        check_limit(platforms, "platform").and(check_limit(devices, "device"))?;
    }
    Ok(text.len())
}
