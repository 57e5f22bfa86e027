//! What a command needs to know, so that nothing else is asked.

use super::device_id::{DeviceId, DeviceList};
use crate::catalog::{CL_PLATFORM_EXTENSIONS, Gate, Object, Param};

#[derive(Debug, Default)]
pub struct Plan {
    pub selection: Selection,
    /// Queries for the loader, each selected platform and each selected device.
    pub queries: Vec<Query>,
    /// Queries for offline devices, if those are to be listed.
    pub offline_queries: Option<Vec<Query>>,
    /// Whether to list the default platform again, through a NULL handle.
    pub null_platform: bool,
    pub null_behavior: bool,
    pub loader: bool,
    /// Whether every other query follows, whatever its gate.
    pub exhaustive: bool,
}

impl Plan {
    /// The queries, and those that their gates depend on. Each comes after those that it needs.
    pub fn all_queries(&self, list: DeviceList) -> Vec<Query> {
        let mut queries = match list {
            DeviceList::Online => self.queries.clone(),
            DeviceList::Offline => self.offline_queries.clone().unwrap_or_default(),
        };
        // Platforms are asked once, so that must cover what their offline devices depend on.
        if list == DeviceList::Online && self.offline_queries.is_some() {
            let needed = self.all_queries(DeviceList::Offline).into_iter();
            queries.extend(needed.filter(|query| query.param.object == Object::Platform));
            queries.push(CL_PLATFORM_EXTENSIONS.into());
        }
        let mut inputs = Vec::new();
        let mut next = 0;
        while let Some(query) = queries.get(next) {
            for input in query.gate.inputs() {
                if !inputs.contains(&input) {
                    inputs.push(input);
                    queries.push(input.into());
                }
            }
            next += 1;
        }
        queries.sort_by_cached_key(Query::round);
        queries
    }
}

/// A parameter to ask for, unless the gate is known not to be met.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub param: &'static Param,
    pub gate: Gate,
}

impl Query {
    /// Queries are made in rounds: each in the one after the last that its gate depends on.
    pub fn round(&self) -> usize {
        let inputs = self.gate.inputs().into_iter();
        inputs.map(|input| Query::from(input).round() + 1).max().unwrap_or(0)
    }
}

impl From<&'static Param> for Query {
    fn from(param: &'static Param) -> Query {
        Query { param, gate: param.gate }
    }
}

/// The devices named with `-d`. An empty list means all.
#[derive(Clone, Debug, Default)]
pub struct Selection(pub Vec<DeviceId>);

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_platform(&self, number: u32) -> bool {
        self.is_everything() || self.0.iter().any(|id| id.platform == number)
    }

    /// P:D selects the offline device with those numbers too.
    pub fn has_device(&self, id: DeviceId) -> bool {
        self.is_everything() || self.0.contains(&DeviceId::online(id.platform, id.index))
    }
}
