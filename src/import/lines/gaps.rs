//! What a report may have lost: the rest of a list, or whole devices and platforms.

use std::sync::LazyLock;

use super::line::Line;
use super::statement::Statement;
use crate::catalog::{self, *};
use crate::snapshot::{Answers, DeviceList, Platform, Value};
use crate::text::counted;

/// Rows that every device has, and that no grep would keep all of.
const USUAL_ROWS: [&Param; 7] = [
    CL_DEVICE_NAME,
    CL_DEVICE_VENDOR,
    CL_DEVICE_VERSION,
    CL_DEVICE_TYPE,
    CL_DEVICE_PROFILE,
    CL_DEVICE_COMPILER_AVAILABLE,
    CL_DEVICE_MAX_COMPUTE_UNITS,
];

/// Common extensions that no parameter depends on.
const OTHER_EXTENSIONS: &str = "cl_khr_3d_image_writes cl_khr_byte_addressable_store \
    cl_khr_depth_images cl_khr_gl_event cl_khr_gl_sharing cl_khr_global_int32_base_atomics \
    cl_khr_global_int32_extended_atomics cl_khr_icd cl_khr_int64_base_atomics \
    cl_khr_int64_extended_atomics cl_khr_local_int32_base_atomics \
    cl_khr_local_int32_extended_atomics cl_khr_spir cl_khr_subgroups";

static EXTENSIONS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut names: Vec<&str> = OTHER_EXTENSIONS.split(' ').collect();
    for param in catalog::all() {
        add_extensions(&param.gate, &mut names);
    }
    names
});

fn add_extensions(gate: &Gate, names: &mut Vec<&'static str>) {
    match *gate {
        Gate::Lists(_, name) => names.push(name),
        Gate::Not(gate) => add_extensions(gate, names),
        Gate::All(gates) | Gate::Any(gates) => {
            for gate in gates {
                add_extensions(gate, names);
            }
        }
        _ => {}
    }
}

/// A list of extensions is only a part if someone has deleted it, or if it has a word such as `...`
/// that is no name.
pub fn extensions(list: String, statement: &Statement) -> Value {
    let is_deleted = list.trim().is_empty() && !statement.is_intact;
    let is_shortened = !list.split_whitespace().all(catalog::is_extension_name);
    if is_deleted || is_shortened { Value::Text(list).partial(0) } else { Value::Text(list) }
}

/// The length of a line whose list of extensions ends in half a name. Whatever cut that one has cut
/// the others of that length too.
pub fn clipped_length(text: &str) -> Option<usize> {
    let is_clipped = |text: &&str| {
        text.rsplit(' ').next().is_some_and(is_half_name)
            && Line::parse(text)
                .and_then(|line| line.label.meaning.param())
                .is_some_and(Param::lists_extensions)
    };
    text.lines().find(is_clipped).map(str::len)
}

/// Some extensions' names are others' first words, as with `cl_khr_semaphore`. None of the common ones.
fn is_half_name(word: &str) -> bool {
    if !word.starts_with("cl") || EXTENSIONS.contains(&word) {
        return false;
    }
    let splits_word =
        |name: &&str| name.strip_prefix(word).is_some_and(|rest| !rest.starts_with('_'));
    EXTENSIONS.iter().any(splits_word)
        || OTHER_EXTENSIONS.split(' ').any(|name| name.starts_with(word))
}

/// Whether the text gives each of the value's items a line, so that a lost line leaves no trace.
pub fn has_a_line_an_item(value: &Value) -> bool {
    match value {
        Value::Versions(items) => !items.is_empty(),
        Value::QueueFamilies(items) => !items.is_empty(),
        _ => false,
    }
}

/// Settles which of the text's lists are whole. In an excerpt, grep has kept only the lines that match.
pub fn settle_lists(platforms: &mut [Platform]) {
    let mut devices = platforms.iter().flat_map(|platform| platform.online.iter().flatten());
    let is_unfiltered = devices
        .any(|device| USUAL_ROWS.iter().all(|row| device.contains_key(&row.id)))
        || platforms
            .iter()
            .all(|platform| platform.online_count() == 0 && platform.omitted == Some(0));
    for platform in platforms {
        if !is_unfiltered {
            doubt_lists(&mut platform.answers);
        }
        confirm_extensions(&mut platform.answers, CL_PLATFORM_EXTENSIONS_WITH_VERSION);
        for (_, answers) in platform.devices_mut() {
            if !is_unfiltered {
                doubt_lists(answers);
            }
            confirm_extensions(answers, CL_DEVICE_EXTENSIONS_WITH_VERSION);
        }
    }
}

fn doubt_lists(answers: &mut Answers) {
    for value in answers.values_mut().flatten() {
        if has_a_line_an_item(value) {
            *value = value.clone().partial(0);
        }
    }
}

/// The versioned list is whole if it is as long as the one without versions.
fn confirm_extensions(answers: &mut Answers, versioned: &Param) {
    let plain = catalog::unversioned(versioned).and_then(|plain| answers.get(&plain.id));
    let Some(Ok(Value::Text(names))) = plain else { return };
    let count = names.split_whitespace().count();
    if let Some(Ok(value)) = answers.get_mut(&versioned.id)
        && matches!(value.known(), Value::Versions(items) if items.len() == count)
    {
        *value = value.known().clone();
    }
}

/// In words, the platforms and lists of devices that a report with counts lacks.
pub fn of_platforms(platforms: &[Platform], stated: u32) -> Vec<String> {
    let absent = (stated as usize).saturating_sub(platforms.len());
    let unlisted = platforms.iter().filter(|platform| platform.omitted.is_none()).count();
    let mut gaps = Vec::new();
    if absent > 0 {
        gaps.push(counted(absent, "platform"));
    }
    if unlisted > 0 {
        gaps.push(format!("the devices of {}", counted(unlisted, "platform")));
    }
    gaps
}

pub fn of_devices(platforms: &[Platform]) -> Vec<String> {
    let absent =
        platforms.iter().filter_map(|platform| platform.omitted).fold(0, usize::saturating_add);
    let devices = platforms.iter().flat_map(|platform| platform.listed(DeviceList::Online));
    let unfinished =
        devices.filter(|(_, device)| device.answer(CL_DEVICE_EXTENSIONS).is_none()).count();
    let mut gaps = Vec::new();
    if absent > 0 {
        gaps.push(counted(absent, "device"));
    }
    if unfinished > 0 {
        gaps.push(format!("the end of {}", counted(unfinished, "device")));
    }
    gaps
}
