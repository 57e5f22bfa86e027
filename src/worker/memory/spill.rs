//! Finding the buffers that a driver has put in the host's memory without a word.
//!
//! Only their speed shows it. Equally many words are timed in each, so that caches and the cost of a
//! launch favour none.

use super::sweeper::{Part, Sweeper};
use crate::protocol::Pattern;
use crate::snapshot::Failure;

/// A buffer that is this many times slower than the first is behind the link to the host.
const BEHIND_LINK: f64 = 3.0;
/// One that is this many times slower at a first touch than at a second had to be fetched from there.
/// No cache makes such a difference.
const FETCHED: f64 = 20.0;
/// It must be slow this often in a row. The times are short, and another program may have the card.
const TRIES: usize = 10;

/// The bytes of the parts that are not on the card, or do not stay there.
pub fn bytes(sweeper: &mut Sweeper, parts: &[Part], pattern: Pattern) -> Result<u64, Failure> {
    let mut is_suspect = vec![true; parts.len()];
    for _ in 0..TRIES {
        let mut reference = None;
        for (part, is_suspect) in parts.iter().zip(&mut is_suspect) {
            let words = part.words.min(parts[0].words);
            let first_touch = sweeper.write(part, words, pattern)?;
            let seconds = sweeper.write(part, words, pattern)?;
            let reference = *reference.get_or_insert(seconds);
            *is_suspect &= seconds > BEHIND_LINK * reference || first_touch > FETCHED * seconds;
        }
        if !is_suspect.contains(&true) {
            break;
        }
    }
    let spilled = parts.iter().zip(is_suspect).filter(|(_, is_suspect)| *is_suspect);
    Ok(spilled.map(|(part, _)| part.bytes()).sum())
}
