//! One shape of a kernel: how its launches grow, and running one iteration.

use super::bench::{Bench, verify};
use crate::cl::{Argument, Buffer, Kernel, WorkSize};
use crate::protocol::Shape;
use crate::snapshot::{Failure, Step};

/// How an iteration of some size is launched.
#[derive(Clone, Copy)]
pub struct Launch {
    pub items: u64,
    pub loops: u64,
    pub repeats: u64,
}

/// An iteration grows by loops, until a work item's set-up no longer counts. Then it grows by work
/// items, which fill the device, and last by repeats. All are powers of two.
#[derive(Clone, Copy)]
pub struct Growth {
    pub group: u64,
    pub max_loops: u64,
    pub max_items: u64,
}

impl Growth {
    pub fn launch(self, size: u64) -> Launch {
        let loops = size.min(self.max_loops);
        let groups = (size / loops).min(self.max_items / self.group);
        Launch { items: groups * self.group, loops, repeats: size / loops / groups }
    }
}

impl Launch {
    /// Runs a kernel that adds to a word for each work item, and whose first arguments are those
    /// words and the loop count. Gives the seconds, and the words.
    pub fn run(
        self,
        bench: &Bench,
        (kernel, group): (&Kernel, u64),
        out: &Buffer,
        more: &[Argument],
    ) -> Result<(f64, Vec<u32>), Failure> {
        let mut words = vec![0; self.items as usize];
        bench.queue.write(out, &words)?;
        let arguments =
            [&[Argument::Buffer(out), Argument::Word(self.loops as u32)], more].concat();
        let size = WorkSize { items: words.len(), group: Some(group as usize) };
        let seconds = bench.queue.run(kernel, &arguments, size, self.repeats)?;
        bench.queue.read(out, &mut words)?;
        Ok((seconds, words))
    }
}

pub struct Candidate<'a> {
    pub kernel: Kernel,
    /// The arguments after the first two.
    pub arguments: Vec<Argument<'a>>,
    pub shape: Shape,
    pub growth: Growth,
    /// The operations or bytes of one loop of one work item.
    pub work: u64,
    pub is_right: Verifier<'a>,
}

/// Whether the words that a launch left are right.
type Verifier<'a> = Box<dyn Fn(Launch, &[u32]) -> bool + 'a>;

impl Candidate<'_> {
    pub fn work(&self, size: u64) -> u64 {
        size * self.growth.group * self.work
    }

    /// The seconds of one verified iteration.
    pub fn time(&self, bench: &Bench, size: u64) -> Result<f64, Failure> {
        let launch = self.growth.launch(size);
        let out = Buffer::new(&bench.context, launch.items as usize)?;
        let (seconds, words) =
            launch.run(bench, (&self.kernel, self.growth.group), &out, &self.arguments)?;
        verify((self.is_right)(launch, &words), Step::RunKernel, "its output is not as computed")?;
        Ok(seconds)
    }
}

/// Whether the words repeat with this period.
pub fn repeats_every(period: usize, words: &[u32]) -> bool {
    words.starts_with(words.get(period..).unwrap_or_default())
}
