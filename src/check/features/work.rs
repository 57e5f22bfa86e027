//! What it takes to test some features on one device. This needs only the device's answers.

use std::collections::HashMap;

use super::problem::Problem;
use super::row::Row;
use crate::catalog::*;
use crate::features::{Case, IMAGE_FORMATS, KERNELS, Method, Test, Wanted, claims, find};
use crate::protocol::feature::Api;
use crate::snapshot::Subject;

const NO_TEST: &str = "clinfo has no test for it";

pub struct Work {
    /// One for each feature, with what is known before any test has run.
    pub(super) rows: Vec<Row>,
    pub(super) assignments: Vec<Assignment>,
    /// Each with the number of its row.
    pub(super) calls: Vec<(Api, usize)>,
    /// What any device that works can do.
    pub(super) simplest: Case,
    /// How many images one kernel may take.
    pub(super) max_images: usize,
    /// By a case's name, the assignments that have it.
    by_name: HashMap<String, Vec<usize>>,
}

/// A case as one device is given it. It runs once, however many features have it.
pub(super) struct Assignment {
    pub case: Case,
    pub options: String,
    pub rows: Vec<usize>,
}

pub(super) fn cases_of<'a>(assignments: &[&'a Assignment]) -> Vec<&'a Case> {
    assignments.iter().map(|assignment| &assignment.case).collect()
}

impl Work {
    pub fn new(device: Subject) -> Work {
        let Some(Method::Cases(script)) = find(KERNELS).map(|feature| feature.tests[0].method)
        else {
            unreachable!("the table has the simplest kernel");
        };
        let limits = [CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_WRITE_IMAGE_ARGS];
        let max_images = limits.map(|limit| device.number(limit).unwrap_or(1) as usize);
        Work {
            rows: Vec::new(),
            assignments: Vec::new(),
            calls: Vec::new(),
            simplest: script.cases().remove(0),
            max_images: max_images[0].min(max_images[1]).max(1),
            by_name: HashMap::new(),
        }
    }

    /// If a list of the claims was lost, that list gets a row which fails.
    pub fn add_claims(&mut self, device: Subject) {
        for name in claims::all(device) {
            self.add(device, &Wanted::Feature(name));
        }
        for list in [CL_DEVICE_EXTENSIONS, CL_DEVICE_OPENCL_C_FEATURES, CL_DEVICE_VERSION] {
            if let Some(Err(failure)) = device.answer(list) {
                self.rows.push(Row::named(list.symbol));
                self.row().add(Problem::of_call(failure));
            }
        }
    }

    pub fn add(&mut self, device: Subject, wanted: &Wanted) {
        let name = match wanted {
            Wanted::Feature(name) => name.clone(),
            Wanted::ImageFormat(list, format) => format!("{}={format}", list.symbol),
        };
        if self.rows.iter().any(|row| row.name == name) {
            return;
        }
        self.rows.push(Row::named(&name));
        let has_tests = match wanted {
            Wanted::Feature(name) => {
                let tests = find(name).map_or(&[][..], |feature| feature.tests);
                self.add_tests(device, tests, |_| true);
                !tests.is_empty()
            }
            Wanted::ImageFormat(list, format) => {
                let wanted = Some((*list, format.clone()));
                self.add_tests(device, &IMAGE_FORMATS, |case| case.image() == wanted);
                self.row().waiting > 0
            }
        };
        if !has_tests {
            self.row().untestable = Some(NO_TEST.into());
        }
    }

    /// The one that is being added.
    fn row(&mut self) -> &mut Row {
        self.rows.last_mut().expect("it was pushed first")
    }

    fn add_tests(&mut self, device: Subject, tests: &[Test], is_wanted: impl Fn(&Case) -> bool) {
        for test in tests.iter().filter(|test| device.meets(&test.gate) == Some(true)) {
            match test.method {
                Method::Cases(script) => {
                    for case in script.cases() {
                        if is_wanted(&case) && claims::applies(device, &case) {
                            self.add_case(claims::options(device, &case), case);
                        }
                    }
                }
                Method::Api(api) => {
                    self.calls.push((api, self.rows.len() - 1));
                    self.row().waiting += 1;
                }
                Method::Queries(params) => {
                    for answer in params.iter().filter_map(|param| device.answer(param)) {
                        match answer {
                            Ok(_) => self.row().passed += 1,
                            Err(failure) => self.row().add(Problem::of_call(failure)),
                        }
                    }
                }
                Method::Untestable(reason) => self.row().untestable = Some(reason.into()),
            }
        }
    }

    fn add_case(&mut self, options: String, case: Case) {
        let row = self.rows.len() - 1;
        self.row().waiting += 1;
        let namesakes = self.by_name.entry(case.name.clone()).or_default();
        match namesakes.iter().find(|&&index| self.assignments[index].case == case) {
            Some(&index) => self.assignments[index].rows.push(row),
            None => {
                namesakes.push(self.assignments.len());
                self.assignments.push(Assignment { case, options, rows: vec![row] });
            }
        }
    }
}
