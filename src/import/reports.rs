//! Counting the reports of a file, and keeping the one that is wanted.

use anyhow::{bail, ensure};

use super::outcome::Import;
use crate::text::counted;

#[derive(Clone, Copy)]
pub enum Choice {
    Fullest,
    /// Counted from 1.
    Number(usize),
    /// The same, but a file with only one report is read too.
    NumberIfSeveral(usize),
}

pub struct Reports {
    choice: Choice,
    count: usize,
    kept: Option<Kept>,
}

struct Kept {
    number: usize,
    merit: usize,
    /// A report that cannot be read still has a number.
    import: anyhow::Result<Import>,
}

impl Reports {
    pub fn new(choice: Choice) -> Reports {
        Reports { choice, count: 0, kept: None }
    }

    pub fn add(&mut self, import: anyhow::Result<Import>) {
        self.count += 1;
        let merit = match self.choice {
            Choice::Fullest => import.as_ref().map_or(0, |import| 1 + import.snapshot.values()),
            Choice::Number(n) | Choice::NumberIfSeveral(n) => usize::from(n == self.count),
        };
        self.kept.take_if(|kept| kept.merit < merit);
        self.kept.get_or_insert(Kept { number: self.count, merit, import });
    }

    /// `None` if there was no report.
    pub fn finish(self) -> anyhow::Result<Option<Import>> {
        let Some(Kept { number, import, .. }) = self.kept else { return Ok(None) };
        let holds = format!("it holds {}", counted(self.count, "report"));
        let warning = match self.choice {
            Choice::Fullest if self.count > 1 => Some(format!(
                "{holds}; the fullest, number {number}, is read, and --report N chooses another"
            )),
            Choice::NumberIfSeveral(2..) if self.count == 1 => {
                Some(format!("{holds}, which is read"))
            }
            Choice::Number(n) | Choice::NumberIfSeveral(n) if n != number => {
                bail!("{holds}, so there is no report {n}")
            }
            _ => None,
        };
        let mut import = import?;
        import.warnings.extend(warning);
        Ok(Some(import))
    }
}

/// Refuses more devices, or more platforms, than any machine has.
pub fn check_limit(count: usize, noun: &str) -> anyhow::Result<()> {
    ensure!(count <= 4096, "a report in it has more than 4,096 {noun}s, which is the limit");
    Ok(())
}
