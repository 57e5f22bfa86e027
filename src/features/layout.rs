//! Where the arrays of some cases are in their one buffer.

use super::case::{Case, LENGTH};
use crate::protocol::feature::ITEMS;

/// The buffer starts with a word for each work item, in which that says that it has run.
pub struct Layout {
    pub places: Vec<Place>,
    pub words: usize,
}

/// The words at which a case's arrays start.
#[derive(Clone, Copy)]
pub struct Place {
    pub variables: [usize; 4],
    /// Each observed value has a word for each work item.
    pub observed: usize,
}

impl Layout {
    pub fn of(cases: &[&Case]) -> Layout {
        let mut layout = Layout { places: Vec::new(), words: ITEMS };
        for case in cases {
            let bytes =
                case.variables.map(|variable| variable.map_or(0, |own| LENGTH * own.of.bytes()));
            let variables = bytes.map(|bytes| layout.take(bytes / 4));
            let observed = layout.take(case.observed.len() * ITEMS);
            layout.places.push(Place { variables, observed });
        }
        layout
    }

    fn take(&mut self, words: usize) -> usize {
        self.words += words;
        self.words - words
    }
}
