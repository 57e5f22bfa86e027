//! Finding the library that keeps a program from a device which we have.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::clash::{Member, load_error};
use super::lab::{Lab, Trial};
use super::narrow::narrow;
use super::outcome::{Depth, Outcome};
use super::wanted::Wanted;
use crate::doctor::host::libraries::{in_system, stem};
use crate::doctor::host::{Change, Program, Setting};

/// What every C++ program loads first. The dynamic linker finds it by this name.
const CXX_LIBRARY: &str = "libstdc++.so.6";

pub struct ProgramCase {
    pub path: PathBuf,
    /// With all its libraries, or else the dynamic linker's reason that it cannot start.
    pub outcome: Result<Outcome, String>,
    pub harms: Vec<Harm>,
    /// Its libraries that load only inside the program.
    pub left_out: Vec<PathBuf>,
    /// Whether it did worse than we do once, and no library was shown to be the cause.
    pub is_unexplained: bool,
}

/// Libraries that cost a device when they are loaded first.
pub struct Harm {
    pub libraries: Vec<PathBuf>,
    pub outcome: Outcome,
    /// The names of the devices that are lost, or get less far.
    pub victims: Vec<String>,
    /// The dynamic linker's reason, if a driver no longer loads.
    pub message: Option<String>,
    /// The copies of those libraries with which the drivers work.
    pub copies: Vec<PathBuf>,
    /// The changes that preload the copies, if they were shown to help.
    pub cure: Option<Vec<Change>>,
}

/// `trial` has the drivers, and `members` are those of them that work alone.
pub fn examine(lab: &Lab, program: &Program, trial: &Trial, members: &[Member]) -> ProgramCase {
    let mut study = Study {
        lab: lab.clone(),
        program,
        trial,
        members,
        ours: lab.run(trial, Depth::Kernel),
        left_out: Vec::new(),
    };
    let mut case = ProgramCase {
        path: program.path.clone(),
        outcome: Ok(Outcome::default()),
        harms: Vec::new(),
        left_out: Vec::new(),
        is_unexplained: false,
    };
    let mut theirs = match study.attempt(Vec::new()) {
        Ok(attempt) => attempt,
        Err(reason) => return ProgramCase { outcome: Err(reason), ..case },
    };
    case.outcome = Ok(theirs.outcome.clone());
    while theirs.outcome.is_worse_than(&study.ours) && !lab.timeouts.is_expired() {
        let Some(mut harm) = study.harm(&theirs) else {
            case.is_unexplained = true;
            break;
        };
        let cured = study.cure(&harm, &theirs);
        harm.cure = cured.as_ref().map(|attempt| attempt.changes.clone());
        case.harms.push(harm);
        let Some(cured) = cured else { break };
        theirs = cured;
    }
    ProgramCase { left_out: study.left_out, ..case }
}

struct Study<'a> {
    lab: Lab,
    program: &'a Program,
    trial: &'a Trial,
    members: &'a [Member<'a>],
    /// Without the program's libraries.
    ours: Outcome,
    left_out: Vec<PathBuf>,
}

/// The libraries that the program gets after some changes, and their outcome.
struct Attempt {
    changes: Vec<Change>,
    libraries: Vec<PathBuf>,
    outcome: Outcome,
}

impl Study<'_> {
    fn attempt(&mut self, changes: Vec<Change>) -> Result<Attempt, String> {
        let in_use: Vec<&Path> = self.ours.libraries.iter().map(PathBuf::as_path).collect();
        let mut libraries = self.program.libraries(&self.preload(&changes), &in_use)?;
        libraries.retain(|library| !self.left_out.contains(library));
        while !libraries.is_empty() && !self.starts_with(&libraries) && self.starts_with(&[]) {
            let unloadable = narrow(&libraries, |some| !self.starts_with(some));
            libraries.retain(|library| !unloadable.contains(library));
            self.left_out.extend(unloadable);
        }
        let outcome = self.run(&changes, &libraries, Depth::Kernel);
        if outcome.has_hung() {
            self.lab = self.lab.impatient(self.ours.time);
        }
        Ok(Attempt { changes, libraries, outcome })
    }

    fn preload(&self, changes: &[Change]) -> OsString {
        let environment = &self.lab.environment;
        match environment.settings(changes).swap_remove(&OsString::from("LD_PRELOAD")) {
            Some(Setting::Value(list)) => list,
            _ => environment.get("LD_PRELOAD").cloned().unwrap_or_default(),
        }
    }

    /// A library may need a symbol that only the program has.
    fn starts_with(&self, libraries: &[PathBuf]) -> bool {
        self.lab.can_start(&self.trial.after(libraries))
    }

    fn run(&self, changes: &[Change], libraries: &[PathBuf], depth: Depth) -> Outcome {
        self.lab.run(&self.trial.with(changes).after(libraries), depth)
    }

    fn harm(&self, theirs: &Attempt) -> Option<Harm> {
        let lists_less = theirs.outcome.lists_fewer_than(&self.ours);
        let depth = if lists_less { Depth::Listing } else { Depth::Kernel };
        // A library that only brings the culprit along does the same harm. So those of which the drivers
        // have a copy go first, and a dependency goes before what needs it.
        let mut suspects = theirs.libraries.clone();
        suspects.reverse();
        suspects.sort_by_key(|library| self.copy_of(library).is_none());
        let run = |some: &[PathBuf]| {
            let mut in_order = theirs.libraries.clone();
            in_order.retain(|library| some.contains(library));
            self.run(&theirs.changes, &in_order, depth)
        };
        let libraries = narrow(&suspects, |some| run(some).is_worse_than(&self.ours));
        let outcome = run(&libraries);
        if !outcome.is_worse_than(&self.ours) || run(&[]).is_worse_than(&self.ours) {
            return None;
        }
        Some(Harm {
            victims: self.ours.lost_in(&outcome),
            message: message(&self.lab, &libraries, self.members),
            copies: libraries.iter().filter_map(|library| self.copy_of(library)).collect(),
            libraries,
            outcome,
            cure: None,
        })
    }

    /// Another file of that name, which the drivers have when they work.
    fn copy_of(&self, library: &Path) -> Option<PathBuf> {
        let real = library.canonicalize().ok()?;
        let mut copies = self.ours.libraries.iter().filter(|own| stem(own) == stem(library));
        copies.find(|own| **own != real).cloned()
    }

    /// The linker must accept the copies in place of the program's own, too.
    fn cure(&mut self, harm: &Harm, theirs: &Attempt) -> Option<Attempt> {
        if harm.copies.is_empty() {
            return None;
        }
        let changes = [theirs.changes.clone(), preloading(&harm.copies)].concat();
        let cured = self.attempt(changes).ok()?;
        let wanted = Wanted { any_device: true, ..Wanted::default() };
        let is_replaced = harm.libraries.iter().any(|library| !cured.libraries.contains(library));
        let has_helped = wanted.is_better(&cured.outcome, &theirs.outcome);
        (is_replaced && has_helped).then_some(cured)
    }
}

fn preloading(libraries: &[PathBuf]) -> Vec<Change> {
    let add = |library: &PathBuf| Change::AddEntry("LD_PRELOAD", library.display().to_string());
    libraries.iter().map(add).collect()
}

/// The dynamic linker's reason for the first driver that does not load after the libraries.
fn message(lab: &Lab, libraries: &[PathBuf], members: &[Member]) -> Option<String> {
    let names: Vec<String> = libraries.iter().map(|path| path.display().to_string()).collect();
    if members.is_empty() || load_error(lab, &names).is_some() {
        return None;
    }
    members
        .iter()
        .find_map(|member| load_error(lab, &[&names[..], &[member.icd.library()]].concat()))
}

/// What C++ programs lose of this driver. We link no C++ library, so a driver can bring its own.
pub fn beside_cxx(lab: &Lab, member: &Member) -> Option<Harm> {
    let systems = in_system(CXX_LIBRARY)?;
    if !member.alone.has_device() || member.alone.libraries.contains(&systems) {
        return None;
    }
    let trial = Trial::alone(member.icd).after(&[CXX_LIBRARY.into()]);
    let outcome = lab.run(&trial, Depth::Listing);
    if !outcome.is_worse_than(member.alone) {
        return None;
    }
    let lab = &lab.impatient(member.alone.time);
    let is_sound = |trial: &Trial| !lab.run(trial, Depth::Listing).is_worse_than(member.alone);
    if !is_sound(&trial.after(&[])) || is_sound(&trial) {
        return None;
    }
    let own = member.alone.libraries.iter().filter(|own| stem(own) == stem(CXX_LIBRARY));
    let copies: Vec<PathBuf> = own.cloned().collect();
    let cure = preloading(&copies);
    let libraries = vec![systems];
    Some(Harm {
        victims: member.alone.lost_in(&outcome),
        message: message(lab, &libraries, std::slice::from_ref(member)),
        cure: (!cure.is_empty() && is_sound(&trial.with(&cure))).then_some(cure),
        libraries,
        outcome,
        copies,
    })
}
