//! The verdicts on several machines. They pass only if each does.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::judge::{Check, note_unasked_faults};
use super::verdict::{Verdict, VerdictJson};
use crate::import::Reading;
use crate::snapshot::{Origin, Snapshot};
use crate::text::{counted, host_list, hosts_in, printable};

pub struct Fleet {
    pub(super) machines: Vec<Judged>,
}

pub(super) struct Judged {
    pub name: String,
    file: String,
    pub verdict: Verdict,
}

impl Fleet {
    /// A machine that cannot be read fails.
    pub fn judge(check: &Check, readings: Vec<Reading<Snapshot>>) -> Fleet {
        let mut machines = Vec::new();
        for reading in readings {
            let (name, file, host) =
                (reading.name.clone(), reading.file.clone(), reading.host.clone());
            let verdict = match reading.open_snapshot() {
                Ok(snapshot) => {
                    note_unasked_faults(&snapshot);
                    check.judge(&snapshot)
                }
                Err(error) => Verdict {
                    origin: Origin { host, ..Origin::default() },
                    error: Some(format!("{error:#}")),
                    ..check.judge(&Snapshot::default())
                },
            };
            machines.push(Judged { name, file, verdict });
        }
        Fleet { machines }
    }

    fn failed(&self) -> impl Iterator<Item = &Verdict> {
        self.machines.iter().map(|machine| &machine.verdict).filter(|verdict| !verdict.passed())
    }

    pub fn passed(&self) -> bool {
        self.failed().next().is_none()
    }

    pub fn has_faults(&self) -> bool {
        self.failed().any(|verdict| !verdict.faults.is_empty())
    }

    /// The list goes into commands, so what is no plain name stays out of it.
    fn failed_hosts(&self) -> String {
        let hosts: Vec<String> = self.failed().filter_map(hosts_of).flatten().collect();
        host_list(hosts.iter().map(String::as_str))
    }

    /// One line, whose last word is the list of the hosts that failed.
    pub fn summary(&self) -> String {
        let failed = self.failed().count();
        let nameless = self.failed().filter(|verdict| hosts_of(verdict).is_none()).count();
        let mut text = format!("{failed} of {}", counted(self.machines.len(), "machine"));
        if nameless > 0 {
            text += &format!(", {nameless} of them without a host's name");
        }
        if nameless == failed {
            text + "; --report N judges only one"
        } else {
            format!("{text}: {}", self.failed_hosts())
        }
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for Judged { name, verdict, .. } in &self.machines {
            let outcome =
                if verdict.passed() { verdict.with_partitions("ok") } else { verdict.summary() };
            writeln!(out, "{}: {}", printable(name), printable(&outcome))?;
        }
        Ok(())
    }

    pub fn to_json(&self) -> FleetJson<'_> {
        let mut machines = Vec::new();
        for Judged { file, verdict, .. } in &self.machines {
            machines.push(MachineJson {
                verdict: verdict.to_json(),
                file,
                time: verdict.origin.time.as_deref(),
                error: verdict.error.as_deref(),
            });
        }
        FleetJson { passed: self.passed(), failed_hosts: self.failed_hosts(), machines }
    }
}

/// srun and dshbak give one label to all the hosts that said the same.
fn hosts_of(verdict: &Verdict) -> Option<Vec<String>> {
    hosts_in(verdict.origin.host.as_ref()?)
}

/// The verdicts on several machines.
#[derive(Serialize, JsonSchema)]
pub struct FleetJson<'a> {
    /// Whether every machine passes.
    passed: bool,
    /// The hosts that fail, as Slurm and pdsh take them: node[07-09,31]. It leaves out names that
    /// have anything but letters, digits, -, _ and a dot.
    failed_hosts: String,
    /// Each machine, in the order that they were read.
    machines: Vec<MachineJson<'a>>,
}

/// The verdict on one of several machines.
#[derive(Serialize, JsonSchema)]
struct MachineJson<'a> {
    #[serde(flatten)]
    verdict: VerdictJson<'a>,
    /// The file that it was read from.
    file: &'a str,
    /// When its snapshot was taken, in UTC as RFC 3339 writes it, or null if that is unknown.
    time: Option<&'a str>,
    /// Why it cannot be read, or null if it can.
    error: Option<&'a str>,
}
