//! What a row of the table says.

use super::script::Script;
use crate::catalog::{Gate, Param};
use crate::protocol::feature::Api;
use crate::snapshot::ApiVersion;

pub struct Feature {
    pub name: &'static str,
    pub description: &'static str,
    pub claim: Claim,
    pub tests: &'static [Test],
}

/// How a device says that it has a feature.
#[derive(Clone, Copy)]
pub enum Claim {
    /// By listing the name, among its extensions or its OpenCL C features.
    Listed,
    /// The same, or in this way if it is too old to have a list of features.
    ListedOr(Gate),
    /// By its version or its other answers.
    Implied(Gate),
    /// By offering this version of OpenCL C.
    Language(ApiVersion),
}

#[derive(Clone, Copy)]
pub struct Test {
    pub method: Method,
    /// What else a device needs, for this test to apply.
    pub gate: Gate,
}

#[derive(Clone, Copy)]
pub enum Method {
    Cases(Script),
    Api(Api),
    /// The feature adds only queries, and they must be answered.
    Queries(&'static [&'static Param]),
    /// It cannot be tested, for this reason.
    Untestable(&'static str),
}

impl Test {
    pub const fn by(method: Method) -> Test {
        Test { method, gate: Gate::Always }
    }

    pub const fn when(self, gate: Gate) -> Test {
        Test { gate, ..self }
    }
}

/// What is to be tested on a device.
#[derive(Clone, PartialEq)]
pub enum Wanted {
    Feature(String),
    /// One format of this list.
    ImageFormat(&'static Param, String),
}
