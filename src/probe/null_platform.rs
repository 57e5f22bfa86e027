//! Finds out what becomes of calls that name no platform.

use cl3::device::{
    CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_CUSTOM,
    CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_TYPE_GPU,
};
use cl3::error_codes::CL_DEVICE_NOT_FOUND;

use super::supervisor::Supervisor;
use crate::catalog::{CL_PLATFORM_NAME, names::type_symbol};
use crate::snapshot::{Answer, DefaultPlatform, DeviceId, Member, NullBehavior, Platform};
use crate::worker::protocol::{Call, Target};

const DEVICE_TYPES: [u64; 6] = [
    CL_DEVICE_TYPE_DEFAULT,
    CL_DEVICE_TYPE_CPU,
    CL_DEVICE_TYPE_GPU,
    CL_DEVICE_TYPE_ACCELERATOR,
    CL_DEVICE_TYPE_CUSTOM,
    CL_DEVICE_TYPE_ALL,
];

/// Split in two, so that its contexts can overlap the other slow calls.
pub struct NullProbe {
    name: Answer,
    first_device: Answer,
    default: DefaultPlatform,
    default_context: Option<Call>,
    other_context: Option<Call>,
    /// Who is blamed for a fault in a context that the loader placed.
    suspect: u32,
}

impl NullProbe {
    /// `null` is the number that stands for the NULL platform.
    pub fn begin(supervisor: &mut Supervisor, null: u32, platforms: &[Platform]) -> NullProbe {
        let name = supervisor.ask_one(Call::query(Target::Platform(null), CL_PLATFORM_NAME));
        let first_device = supervisor.ask_one(Call::FirstDevice { platform: null });
        let real = || platforms.iter().filter(|platform| platform.number != null);
        let default = deduce_default(&first_device, real());

        let context = |is_default: bool| {
            let wanted = |p: &&Platform| (Some(p.number) == default.number()) == is_default;
            let platform = real().filter(wanted).find(|platform| platform.online_count() > 0)?;
            Some(Call::Context { device: DeviceId::online(platform.number, 0) })
        };
        NullProbe {
            name,
            first_device,
            default,
            default_context: context(true),
            other_context: context(false),
            suspect: default.number().unwrap_or(null),
        }
    }

    pub fn slow_calls(&self) -> impl Iterator<Item = Call> {
        let by_type = DEVICE_TYPES
            .map(|device_type| Call::ContextFromType { platform: self.suspect, device_type });
        self.default_context.into_iter().chain(self.other_context).chain(by_type)
    }

    /// Takes the answers to [`NullProbe::slow_calls`].
    pub fn finish(self, mut answers: impl Iterator<Item = Answer>) -> NullBehavior {
        NullBehavior {
            name: self.name,
            first_device: self.first_device,
            default: self.default,
            default_context: self.default_context.and_then(|_| answers.next()),
            other_context: self.other_context.and_then(|_| answers.next()),
            contexts_by_type: DEVICE_TYPES.map(type_symbol).into_iter().zip(answers).collect(),
        }
    }
}

fn deduce_default<'a>(
    first_device: &Answer,
    platforms: impl Iterator<Item = &'a Platform>,
) -> DefaultPlatform {
    match first_device {
        Ok(value) => {
            let platform = value.members().first().and_then(Member::platform);
            platform.map_or(DefaultPlatform::Unknown, DefaultPlatform::Listed)
        }
        Err(failure) if failure.code() == Some(CL_DEVICE_NOT_FOUND) => {
            let mut empty = platforms.filter(|p| p.online.as_ref().is_ok_and(Vec::is_empty));
            match (empty.next(), empty.next()) {
                (Some(only), None) => DefaultPlatform::Empty(only.number),
                (Some(_), Some(_)) => DefaultPlatform::Ambiguous,
                (None, _) => DefaultPlatform::Unknown,
            }
        }
        Err(_) => DefaultPlatform::Unknown,
    }
}
