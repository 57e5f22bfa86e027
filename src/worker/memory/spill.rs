//! Finding the buffers that a driver has put in the host's memory without a word.
//!
//! Only their speed shows it. Equally many words are timed in each, so that caches and the cost of a
//! launch favour none. The times are short and another program may have the card, so the best of
//! several count.

use super::sweeper::{Part, Sweeper};
use crate::protocol::Pattern;
use crate::snapshot::Failure;

/// A buffer that is this many times slower than the first is behind the link to the host.
const BEHIND_LINK: f64 = 3.0;
/// One that is this many times slower at a first touch than at a second had to be fetched from there.
/// No cache makes such a difference.
const FETCHED: f64 = 20.0;
const MIN_TRIES: usize = 4;
/// A suspect gets this many.
const MAX_TRIES: usize = 20;

/// The least seconds that one part has taken.
#[derive(Clone, Copy)]
struct Times {
    first_touch: f64,
    start: f64,
    /// A driver may have found room on the card for only some of a buffer.
    end: f64,
}

impl Times {
    const UNKNOWN: Times = Times { first_touch: f64::MAX, start: f64::MAX, end: f64::MAX };

    fn is_spilled(self, reference: f64) -> bool {
        self.start.max(self.end) > BEHIND_LINK * reference
            || self.first_touch > FETCHED * self.start
    }
}

/// The bytes of the parts that are not on the card, or do not stay there.
pub fn bytes(sweeper: &mut Sweeper, parts: &[Part], pattern: Pattern) -> Result<u64, Failure> {
    let mut times = vec![Times::UNKNOWN; parts.len()];
    let mut references = Vec::new();
    let mut spilled = 0;
    for tries in 1..=MAX_TRIES {
        for (part, best) in parts.iter().zip(&mut times) {
            let words = part.words.min(parts[0].words);
            let first_touch = sweeper.write(part, 0..words, pattern)?;
            let start = sweeper.write(part, 0..words, pattern)?;
            let mut end = start;
            if words < part.words {
                let last = part.words - words..part.words;
                // Like the start, it is timed when a cache may hold it.
                sweeper.write(part, last.clone(), pattern)?;
                end = sweeper.write(part, last, pattern)?;
            }
            *best = Times {
                first_touch: best.first_touch.min(first_touch),
                start: best.start.min(start),
                end: best.end.min(end),
            };
            if part.address == 0 {
                references.push(start);
            }
        }
        if tries >= MIN_TRIES {
            // Not the very best, since the whole card may have slowed down just after that.
            references.sort_by(f64::total_cmp);
            let slow = parts.iter().zip(&times).filter(|(_, best)| best.is_spilled(references[1]));
            spilled = slow.map(|(part, _)| part.bytes()).sum();
            if spilled == 0 {
                break;
            }
        }
    }
    Ok(spilled)
}
