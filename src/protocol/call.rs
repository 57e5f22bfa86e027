//! Each thing that a worker can be asked to do, with the type of its answer.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::feature::{self, Api, Built, Code, Inconclusive, KernelInfo, Launch, Ran};
use super::measurement::{Limits, Slice, Subtest, Test, Timing};
use super::memory::{Amount, Mismatch, Pattern, Shortage};
use crate::catalog::{self, Object, Param};
use crate::snapshot::{
    ApiVersion, DeviceId, DeviceList, DeviceRef, Failure, Platform, Resource, Step, Value,
};

pub trait Call: Clone + Into<AnyCall> {
    type Answer;
    fn wrap(answer: Self::Answer) -> AnyAnswer;
    /// `None` if it answers another kind of call.
    fn unwrap(answer: AnyAnswer) -> Option<Self::Answer>;
}

pub type AnyResult = Result<AnyAnswer, Failure>;

/// Gives a result the type that belongs to its call.
pub fn typed<C: Call>(result: AnyResult) -> Result<C::Answer, Failure> {
    Ok(C::unwrap(result?).expect("the worker is this binary, which pairs them by type"))
}

/// Declares a struct for each `Name { fields } -> Answer;`, and the enums that cross the pipes.
macro_rules! calls {
    ($($(#[$doc:meta])* $call:ident { $($field:ident: $type:ty),* } -> $answer:ty;)*) => {
        #[derive(Clone, PartialEq, Serialize, Deserialize)]
        pub enum AnyCall { $($call($call)),* }

        #[derive(Clone, PartialEq, Serialize, Deserialize)]
        pub enum AnyAnswer { $($call($answer)),* }
        $(
            $(#[$doc])*
            #[derive(Clone, PartialEq, Serialize, Deserialize)]
            pub struct $call { $(pub $field: $type),* }

            impl From<$call> for AnyCall {
                fn from(call: $call) -> AnyCall { AnyCall::$call(call) }
            }

            impl Call for $call {
                type Answer = $answer;
                fn wrap(answer: $answer) -> AnyAnswer { AnyAnswer::$call(answer) }
                fn unwrap(answer: AnyAnswer) -> Option<$answer> {
                    if let AnyAnswer::$call(answer) = answer { Some(answer) } else { None }
                }
            }
        )*
    };
}

calls! {
    /// Starts the drivers, numbers their platforms from `first`, and counts them.
    ListPlatforms { first: u32 } -> u32;
    /// Numbers the platform's devices for later calls. Gives for each the number that it was first
    /// listed under: the NULL platform, or a driver that is registered twice, lists devices again.
    /// Offline devices can be asked only until the next such list.
    ListDevices { platform: PlatformId, list: DeviceList } -> Vec<DeviceId>;
    /// Asks for the parameter with this id.
    GetInfo { target: Target, id: u32 } -> Value;
    /// Gives the lists of image formats that have these ids, all from one context.
    ListImageFormats { device: DeviceId, ids: Vec<u32> } -> Vec<Value>;
    /// The newest OpenCL whose entry points the loader has.
    LoaderVersion {} -> ApiVersion;
    LoaderPath {} -> Option<String>;
    /// Opens the libraries in order without the loader, up to the first that does not load.
    OpenLibraries { names: Vec<String> } -> Opened;
    /// Opens a driver's library without the loader, and starts it.
    StartLibrary { name: String } -> ();
    /// Ends the worker as programs end, through the drivers' destructors.
    Exit {} -> Never;
    /// Lists the platform's devices again, and identifies the first.
    FirstDevice { platform: PlatformId } -> Option<DeviceRef>;
    /// Creates a context without naming a platform.
    ContextOnDevice { device: DeviceId } -> ();
    /// The same by device type, giving the context's devices. A fault is blamed on `platform`.
    ContextFromType { platform: PlatformId, device_type: u64 } -> Vec<DeviceRef>;
    /// Builds and runs the test kernel, and names the types that it verified.
    RunTestKernel { device: DeviceId, double: bool, half: bool } -> Vec<String>;
    /// Gives a timing for each row of the subtest.
    Measure { device: DeviceId, test: Test, subtest: Subtest, limits: Limits } -> Vec<Timing>;
    /// Keeps the device busy for about this long, and verifies each result.
    Load { device: DeviceId, limits: Limits, time: Duration } -> Slice;
    /// Allocates this much of the device's memory, and fills it. Gives the bytes.
    Hold { device: DeviceId, limits: Limits, amount: Amount, pattern: Pattern } -> Result<u64, Shortage>;
    /// Finds out whether all the held memory is on the card, by timing how it takes this pattern.
    FindSpill { device: DeviceId, pattern: Pattern } -> Option<Shortage>;
    /// Checks that the held memory has the `old` pattern, and writes the `new` one.
    Sweep { device: DeviceId, old: Pattern, new: Pattern } -> Option<Mismatch>;
    /// Builds a kernel of cases, and runs it on this memory.
    RunCases {
        device: DeviceId, limits: Limits, source: String, options: String,
        launch: Launch, objects: Vec<feature::Object>, memory: Vec<u32>
    } -> Built<Ran>;
    TestApi { device: DeviceId, api: Api } -> Result<(), Inconclusive>;
    /// Builds a user's program, and describes its kernels.
    BuildFile { device: DeviceId, code: Code, options: String } -> Built<Vec<KernelInfo>>;
    /// Frees what the tests have kept on a device.
    Release { device: DeviceId } -> ();
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum PlatformId {
    Listed(u32),
    /// The NULL handle, with the number that it and its devices are shown under.
    Null(u32),
}

impl PlatformId {
    pub fn of(&Platform { number, is_null, .. }: &Platform) -> PlatformId {
        if is_null { PlatformId::Null(number) } else { PlatformId::Listed(number) }
    }

    pub fn number(self) -> u32 {
        let (PlatformId::Listed(number) | PlatformId::Null(number)) = self;
        number
    }
}

/// What a call is put to, and so who is blamed if it crashes or hangs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Target {
    Loader,
    Platform(PlatformId),
    Device(DeviceId),
}

/// What the last library turned out to be.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Opened {
    Driver { path: String },
    NotDriver,
    Unloadable { linker_message: String },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Never {}

impl GetInfo {
    pub fn new(target: Target, param: &Param) -> GetInfo {
        GetInfo { target, id: param.id }
    }

    pub fn param(&self) -> &'static Param {
        catalog::by_id(self.id).expect("it was made from a parameter")
    }
}

impl OpenLibraries {
    pub fn new(names: &[&str]) -> OpenLibraries {
        // The linker takes no NUL, and would open the program itself for an empty name.
        let names = names.iter().map(|name| name.replace('\0', "")).filter(|name| !name.is_empty());
        OpenLibraries { names: names.collect() }
    }
}

impl AnyCall {
    pub fn target(&self) -> Target {
        match *self {
            Self::ListDevices(ListDevices { platform, .. })
            | Self::FirstDevice(FirstDevice { platform })
            | Self::ContextFromType(ContextFromType { platform, .. }) => Target::Platform(platform),
            Self::ContextOnDevice(ContextOnDevice { device })
            | Self::ListImageFormats(ListImageFormats { device, .. })
            | Self::RunTestKernel(RunTestKernel { device, .. })
            | Self::Measure(Measure { device, .. })
            | Self::Load(Load { device, .. })
            | Self::Hold(Hold { device, .. })
            | Self::FindSpill(FindSpill { device, .. })
            | Self::Sweep(Sweep { device, .. })
            | Self::RunCases(RunCases { device, .. })
            | Self::TestApi(TestApi { device, .. })
            | Self::BuildFile(BuildFile { device, .. })
            | Self::Release(Release { device }) => Target::Device(device),
            Self::GetInfo(GetInfo { target, .. }) => target,
            _ => Target::Loader,
        }
    }

    /// What the call does first in the driver. The worker announces each later step.
    pub fn first_step(&self) -> Step {
        match self {
            Self::ListPlatforms(_) | Self::StartLibrary(_) => Step::COUNT_PLATFORMS,
            Self::ListDevices(call) if call.list == DeviceList::Online => Step::COUNT_DEVICES,
            Self::GetInfo(call) if call.param().object != Object::Kernel => Step::get(call.param()),
            Self::LoaderVersion(_) | Self::LoaderPath(_) => Step::ExamineLoader,
            Self::OpenLibraries(_) => Step::Open("the library".into()),
            Self::Exit(_) => Step::Exit,
            Self::Load(_) | Self::FindSpill(_) | Self::Sweep(_) => Step::RunKernel,
            Self::Release(_) => Step::Release(Resource::Context),
            Self::FirstDevice(_) => Step::COUNT_DEVICE_IDS,
            Self::ContextFromType(call) => {
                Step::CreateContextFromType(catalog::names::type_symbol(call.device_type).into())
            }
            _ => Step::Create(Resource::Context),
        }
    }

    pub fn makes_context(&self) -> bool {
        match self {
            Self::GetInfo(call) => call.param().object == Object::Kernel,
            Self::ListDevices(call) => call.list == DeviceList::Offline,
            Self::ContextOnDevice(_) | Self::ContextFromType(_) | Self::ListImageFormats(_) => true,
            Self::RunTestKernel(_) | Self::Measure(_) | Self::Load(_) | Self::Hold(_) => true,
            Self::RunCases(_) | Self::TestApi(_) | Self::BuildFile(_) => true,
            _ => false,
        }
    }

    /// Whether the call tests a device, and has gone wrong for another reason than the deadline.
    pub fn forbids_second_try(&self, result: &AnyResult) -> bool {
        let is_test = matches!(
            self,
            Self::RunTestKernel(_)
                | Self::Measure(_)
                | Self::Load(_)
                | Self::Hold(_)
                | Self::FindSpill(_)
                | Self::Sweep(_)
                | Self::RunCases(_)
                | Self::TestApi(_)
                | Self::BuildFile(_)
                | Self::Release(_)
        );
        match result {
            Ok(AnyAnswer::Sweep(mismatch)) => mismatch.is_some(),
            Ok(AnyAnswer::FindSpill(spill)) => spill.is_some(),
            Ok(AnyAnswer::Hold(held)) => held.is_err(),
            Ok(AnyAnswer::BuildFile(built)) => built.result.is_err(),
            // Only the parent can tell whether the results are right.
            Ok(AnyAnswer::RunCases(_)) => true,
            Ok(_) => false,
            Err(failure) => is_test && !failure.is_skipped() && !failure.is_deadline(),
        }
    }

    /// Whether a healthy driver may need many seconds.
    pub fn gets_long_timeout(&self) -> bool {
        match self {
            Self::GetInfo(call) => call.param().object == Object::Kernel,
            Self::Exit(_) => false,
            _ => true,
        }
    }
}
