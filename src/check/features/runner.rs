//! Running the tests of one device's features.
//!
//! Many cases run in one kernel. A wrong result shows which case it belongs to. Any other failure does
//! not, so that kernel is split until the cases at fault stand alone.

use std::collections::HashSet;
use std::mem;
use std::sync::Mutex;

use indicatif::ProgressBar;
use itertools::Itertools;

use super::batches::batches;
use super::problem::{Outcome, Problem};
use super::row::Row;
use super::tester::{Launched, Tester};
use super::work::{Assignment, Work, cases_of};
use crate::catalog::codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use crate::features::{Case, KERNELS};
use crate::protocol::feature::{Api, Inconclusive};
use crate::protocol::{ListImageFormats, TestApi};
use crate::snapshot::Value;
use crate::streams::{self, progress};
use crate::sys::threads::lock;

pub struct Runner<'a> {
    tester: Tester<'a>,
    work: Work,
    /// Why no further test is made.
    stopped: Option<String>,
}

impl Runner<'_> {
    pub fn new(tester: Tester, work: Work) -> Runner {
        Runner { tester, work, stopped: None }
    }

    pub fn stop(&mut self, reason: &str) {
        self.stopped.get_or_insert(reason.into());
    }

    pub fn run(mut self) -> Vec<Row> {
        if self.work.rows.is_empty() {
            return Vec::new();
        }
        // A search makes a driver say the same last words many times.
        streams::drop_repeats();
        let (mut assignments, calls) =
            (mem::take(&mut self.work.assignments), mem::take(&mut self.work.calls));
        // CPUs take turns, or their builds would slow each other down until they timed out.
        static CORES: Mutex<()> = Mutex::new(());
        let _turn = self.tester.limits.is_cpu.then(|| lock(&CORES));

        // The simplest kernel is the first assignment, and goes alone.
        if self.work.rows.first().is_some_and(|row| row.name == KERNELS)
            && !self.search(&[&assignments.remove(0)])
        {
            self.stop("the simplest kernel fails");
        }
        self.drop_unlisted_formats(&mut assignments);
        let batches = batches(&assignments, self.work.max_images);
        let bar = progress::bar((batches.len() + calls.len()) as u64);
        bar.set_message(format!("{}  testing features", self.tester.device));
        self.run_batches(batches, &bar);
        for (api, row) in calls {
            self.test_call(api, row);
            bar.inc(1);
        }
        for row in self.work.rows.iter_mut().filter(|row| row.waiting > 0 && row.passes()) {
            row.cut_short = Some(self.stopped.clone().unwrap_or("it was not tried".into()));
        }
        self.work.rows
    }

    fn run_batches(&mut self, mut left: Vec<Vec<&Assignment>>, bar: &ProgressBar) {
        let mut helpers = self.tester.helpers(left.len());
        loop {
            for batch in &mut left {
                batch.retain(|assignment| self.is_worth_trying(assignment));
            }
            left.retain(|batch| !batch.is_empty());
            if left.is_empty() {
                return;
            }
            for launched in self.tester.launch_all(&mut helpers, &left, bar) {
                self.conclude(&left.remove(0), launched);
            }
        }
    }

    /// A call that was not made means that no other will be. A hung kernel can take a GPU down for
    /// good, and then each test would cost another wait.
    fn stop_if_lost(&mut self, problem: &Problem) {
        let simplest = self.work.simplest.clone();
        if problem.result == Outcome::Untested {
            self.stop(&problem.message);
        } else if problem.result == Outcome::TimedOut
            && self.stopped.is_none()
            && self.try_alone(&simplest, "").is_some()
        {
            self.stop("the device has run no kernel since it hung");
        }
    }

    /// Only a context can tell which formats the device has.
    fn drop_unlisted_formats(&mut self, assignments: &mut Vec<Assignment>) {
        let ids: Vec<u32> = assignments
            .iter()
            .filter_map(|assignment| Some(assignment.case.image()?.0.id))
            .unique()
            .collect();
        if ids.is_empty() || self.stopped.is_some() {
            return;
        }
        let lists =
            self.tester.ask(ListImageFormats { device: self.tester.device, ids: ids.clone() });
        let mut listed = HashSet::new();
        for (&id, list) in ids.iter().zip(lists.iter().flatten()) {
            if let Value::Texts(formats) = list {
                listed.extend(formats.iter().map(|format| (id, format.clone())));
            }
        }
        let is_unlisted = |assignment: &mut Assignment| {
            assignment
                .case
                .image()
                .is_some_and(|(list, format)| !listed.contains(&(list.id, format)))
        };
        let rows: Vec<usize> = assignments
            .extract_if(.., is_unlisted)
            .flat_map(|assignment| assignment.rows)
            .collect();
        for &row in &rows {
            self.work.rows[row].waiting -= 1;
        }
        if let Err(failure) = &lists {
            for &row in rows.iter().unique() {
                self.work.rows[row].add(Problem::of_call(failure));
            }
        }
    }

    fn test_call(&mut self, api: Api, row: usize) {
        if self.stopped.is_some() || !self.work.rows[row].is_open() {
            return;
        }
        let reason = match self.tester.ask(TestApi { device: self.tester.device, api }) {
            Ok(Ok(())) => return self.record(&[row], None),
            Ok(Err(Inconclusive(reason))) => reason,
            Err(failure) if failure.code() == Some(DLOPEN_FUNCTION_NOT_AVAILABLE) => {
                format!("the loader lacks {}", failure.step)
            }
            Err(failure) => {
                let problem = Problem::of_call(&failure);
                self.stop_if_lost(&problem);
                return self.record(&[row], Some(problem));
            }
        };
        self.work.rows[row].untestable = Some(reason);
        self.work.rows[row].waiting -= 1;
    }

    /// `None` is a pass.
    fn record(&mut self, rows: &[usize], problem: Option<Problem>) {
        for &row in rows {
            let row = &mut self.work.rows[row];
            row.waiting -= 1;
            match &problem {
                Some(problem) => row.add(problem.clone()),
                None => row.passed += 1,
            }
        }
    }

    fn is_worth_trying(&self, assignment: &Assignment) -> bool {
        let mut rows = assignment.rows.iter().map(|&row| &self.work.rows[row]);
        self.stopped.is_none()
            && rows.any(|row| row.is_open() && !row.has_failure_of(assignment.case.function()))
    }

    /// Runs those of the cases that are worth it, and says whether all have run and passed.
    fn search(&mut self, all: &[&Assignment]) -> bool {
        let assignments: Vec<&Assignment> =
            all.iter().copied().filter(|assignment| self.is_worth_trying(assignment)).collect();
        let Some(first) = assignments.first() else { return false };
        let cases = cases_of(&assignments);
        let launched = self.tester.launch(&cases, &first.options);
        self.conclude(&assignments, launched) && assignments.len() == all.len()
    }

    /// The same, for cases that have just been launched.
    fn conclude(&mut self, assignments: &[&Assignment], launched: Launched) -> bool {
        let problem = match launched {
            Ok(complaints) => return self.judge(assignments, complaints),
            Err(problem) => problem,
        };
        let (first, cases) = (assignments[0], cases_of(assignments));
        self.stop_if_lost(&problem);
        if assignments.len() == 1 {
            self.record(&first.rows, Some(problem.blaming(&first.case, &cases, &first.options)));
            return false;
        }
        // Each half that hangs would cost a whole wait, so after a hang the cases go one by one.
        let part =
            if problem.result == Outcome::TimedOut { 1 } else { assignments.len().div_ceil(2) };
        let mut all_pass = true;
        for part in assignments.chunks(part) {
            all_pass &= self.search(part);
        }
        // The failure has happened, even if no part of the kernel shows it.
        if all_pass {
            let problem = problem.blaming_all(&cases, &first.options);
            for &row in assignments.iter().flat_map(|assignment| &assignment.rows).unique() {
                self.work.rows[row].add(problem.clone());
            }
        }
        false
    }

    /// A case with a wrong result is run again by itself, for a small kernel that shows it.
    fn judge(&mut self, assignments: &[&Assignment], complaints: Vec<Option<String>>) -> bool {
        let cases = cases_of(assignments);
        let all_pass = complaints.iter().all(Option::is_none);
        for (&assignment, complaint) in assignments.iter().zip(complaints) {
            let Assignment { case, options, rows } = assignment;
            let problem = match complaint {
                None => None,
                Some(complaint) if cases.len() == 1 => {
                    Some(Problem::wrong(complaint).blaming(case, &cases, options))
                }
                Some(_) if !self.is_worth_trying(assignment) && self.stopped.is_none() => continue,
                Some(complaint) => Some(match self.try_alone(case, options) {
                    Some(again) if again.result.is_failure() => {
                        again.blaming(case, &[case], options)
                    }
                    Some(_) => Problem::wrong(complaint).blaming(case, &cases, options),
                    None => Problem::wrong(complaint + ", but not again in a kernel of its own")
                        .blaming(case, &cases, options),
                }),
            };
            self.record(rows, problem);
        }
        all_pass
    }

    fn try_alone(&mut self, case: &Case, options: &str) -> Option<Problem> {
        match self.tester.launch(&[case], options) {
            Ok(mut complaints) => complaints.remove(0).map(Problem::wrong),
            Err(problem) => Some(problem),
        }
    }
}
