//! The facts and the findings, and their JSON.

use std::io;

use serde_json::{Value, json};

use super::experiments::{devices, platforms};
use super::facts::Facts;
use super::finding::Finding;
use super::rules;
use crate::probe::{Experiment, Timeouts};
use crate::sys::HAS_ICD_FILES;
use crate::sys::threads::in_parallel;

pub struct Diagnosis {
    pub(super) facts: Facts,
    /// The gravest first.
    pub(super) findings: Vec<Finding>,
}

impl Diagnosis {
    /// Only a failure to start a worker is an error.
    pub fn make(timeouts: Timeouts) -> io::Result<Diagnosis> {
        let facts = Facts::gather(timeouts)?;
        let mut findings = rules::judge(&facts);
        let outcomes = in_parallel(&findings, |finding| finding.try_remedy(&facts, timeouts));
        let is_late = timeouts.is_expired();
        for (finding, outcome) in findings.iter_mut().zip(outcomes) {
            // A remedy that the deadline cut short has not been shown to fail.
            finding.record_outcome(outcome?.filter(|&works| works || !is_late));
        }
        if is_late {
            findings.push(rules::deadline(&facts))
        } else {
            findings.extend(rules::unexplained(&facts, &findings))
        }
        findings.iter_mut().for_each(|finding| rules::name_gpus(&facts, finding));
        findings.sort_by_key(|finding| finding.severity);
        Ok(Diagnosis { facts, findings })
    }

    pub fn is_healthy(&self) -> bool {
        self.findings.iter().all(|finding| !finding.is_error())
    }

    pub fn to_json(&self) -> Value {
        let facts = &self.facts;
        let path = |path: &std::path::Path| path.to_string_lossy().into_owned();
        let experiment = |experiment: &Experiment| json!({ "platforms": platforms(experiment), "faults": experiment.snapshot.faults });
        let drivers = facts.drivers.iter().map(|driver| {
            json!({
                "file": driver.icd.file.as_deref().map(path),
                "key": facts.registrations.dll(&driver.icd).map(|dll| &dll.key),
                "library": driver.icd.library(),
                "loads": (!driver.is_unopened()).then(|| driver.load_error().is_none()),
                "path": driver.path().map(path),
                "message": driver.load_error(),
                "alone": driver.alone.as_ref().map(experiment),
                "together": driver.together,
            })
        });
        let loader = facts.loader.as_ref().ok().map(|loader| {
            let opencl = loader.supported().map(|version| version.to_string());
            json!({ "name": loader.name, "version": loader.version, "opencl": opencl, "path": loader.path.as_deref().map(path) })
        });
        json!({
            "healthy": self.is_healthy(),
            "findings": self.findings,
            "loader": loader,
            "folder": HAS_ICD_FILES.then(|| path(&facts.registrations.location)),
            "variables": Value::from_iter(facts.variables.iter().map(|(name, value)| (*name, value.to_string_lossy()))),
            "drivers": Vec::from_iter(drivers),
            "together": experiment(&facts.together),
            "device_count": devices(&facts.together).count(),
            "gpus": Vec::from_iter(facts.gpus().map(|(gpu, standing)| {
                let mut json = json!(gpu);
                json["found"] = json!(facts.is_found(standing));
                json
            })),
            "nodes": facts.system.nodes,
            "not_examined": facts.not_examined(),
        })
    }
}
