//! What a report that was cut off lacks, in words.

use crate::catalog::CL_DEVICE_EXTENSIONS;
use crate::snapshot::{DeviceList, Platform};
use crate::text::counted;

fn gap(prefix: &str, count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("{prefix}{}", counted(count, noun)))
}

pub fn platform_gaps(platforms: &[Platform], stated: u32) -> Vec<String> {
    let absent = (stated as usize).saturating_sub(platforms.len());
    let unlisted = platforms.iter().filter(|platform| platform.omitted.is_none()).count();
    let gaps = [gap("", absent, "platform"), gap("the devices of ", unlisted, "platform")];
    gaps.into_iter().flatten().collect()
}

pub fn device_gaps(platforms: &[Platform]) -> Vec<String> {
    let absent =
        platforms.iter().filter_map(|platform| platform.omitted).fold(0, usize::saturating_add);
    let devices = platforms.iter().flat_map(|platform| platform.listed(DeviceList::Online));
    let unfinished =
        devices.filter(|(_, device)| device.answer(CL_DEVICE_EXTENSIONS).is_none()).count();
    gap("", absent, "device").into_iter().chain(gap("the end of ", unfinished, "device")).collect()
}
