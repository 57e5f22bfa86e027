//! Building a test's kernels, so that one which does not build costs only itself.

use std::cell::OnceCell;

use crate::catalog::codes::CL_BUILD_PROGRAM_FAILURE;
use crate::cl::{Context, Device, Kernel, Program};
use crate::snapshot::Failure;
use crate::streams::note;
use crate::worker::compile::{NO_WARNINGS, build};

/// Source that adds up the lanes of a vector.
pub const SUMS: &str = include_str!("sum.cl");

pub struct Kernels {
    shared: String,
    /// The line of source that defines each, by name.
    lines: Vec<(String, String)>,
    options: String,
    /// Compilers are slow to start, so all are built at once if they can be.
    together: OnceCell<Result<Program, Failure>>,
}

impl Kernels {
    pub fn new(shared: String, lines: Vec<(String, String)>) -> Kernels {
        Kernels { shared, lines, options: NO_WARNINGS.into(), together: OnceCell::new() }
    }

    pub fn with_option(self, option: &str) -> Kernels {
        Kernels { options: format!("{} {option}", self.options), ..self }
    }

    pub fn get(&self, context: &Context, device: Device, name: &str) -> Result<Kernel, Failure> {
        let together = self.together.get_or_init(|| {
            let lines = self.lines.iter().map(|(_, line)| line.as_str());
            let program =
                Program::new(context, &(self.shared.clone() + &lines.collect::<String>()))?;
            build(&program, device, &self.options).map(|()| program)
        });
        match (together, self.lines.iter().find(|(own, _)| own == name)) {
            (Ok(program), _) => Ok(program.kernel(name)?),
            // The log of the first build has been printed, and says why.
            (Err(failure), Some((_, line))) if is_unbuilt(failure) => {
                let program = Program::new(context, &(self.shared.clone() + line))?;
                program.build(device, &self.options)?;
                Ok(program.kernel(name)?)
            }
            (Err(failure), _) => Err(failure.clone()),
        }
    }
}

fn is_unbuilt(failure: &Failure) -> bool {
    failure.code() == Some(CL_BUILD_PROGRAM_FAILURE)
}

/// Leaves out what did not build, unless that is everything.
pub fn those_built<T>(results: Vec<Result<T, Failure>>) -> Result<Vec<T>, Failure> {
    let count = results.iter().filter(|result| result.as_ref().is_err_and(is_unbuilt)).count();
    if !(1..results.len()).contains(&count) {
        return results.into_iter().collect();
    }
    note(format_args!("{count} of a row's {} shapes did not build", results.len()));
    results.into_iter().filter(|result| !result.as_ref().is_err_and(is_unbuilt)).collect()
}
