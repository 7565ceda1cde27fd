//! Remembers what short bracketed spellings mean, since a file repeats the same few many times.

use super::{Parsed, Parser};
use crate::Attr;
use foldhash::HashMap;

const LONGEST: usize = 256;
const CAPACITY: usize = 1 << 13;
/// Anything heavier came through an alias, each use of which has to be accounted for.
const HEAVIEST: u64 = 4096;

#[derive(Default)]
pub(super) struct Spellings<'a>(HashMap<&'a [u8], Attr>);

impl Clone for Spellings<'_> {
    /// Starts empty, which keeps a parser cheap to clone.
    fn clone(&self) -> Self {
        Spellings::default()
    }
}

/// Guesses the text of the next item: up to the end of its `groups`-th bracketed group.
#[inline]
fn guess(rest: &[u8], [open, close]: [u8; 2], mut groups: u32) -> Option<&[u8]> {
    let mut depth = 0;
    let mut previous = 0;
    for (i, &byte) in rest.iter().take(LONGEST).enumerate() {
        if byte == open {
            depth += 1;
        } else if byte == close && previous != b'-' {
            depth -= 1;
            if depth == 0 {
                groups -= 1;
                if groups == 0 {
                    return Some(&rest[..=i]);
                }
            }
        } else if byte == b'/' {
            // A comment could hide the bracket that the guess ends on.
            return None;
        }
        previous = byte;
    }
    None
}

impl Parser<'_> {
    /// Runs `rule`, unless the same text was read before. The rule must not look past its last bracket.
    #[inline]
    pub(super) fn remembered(
        &mut self,
        brackets: [u8; 2],
        groups: u32,
        rule: impl FnOnce(&mut Self) -> Parsed<Attr>,
    ) -> Parsed<Attr> {
        let Some(spelling) = guess(self.rest(), brackets, groups) else { return self.nested(rule) };
        if let Some(&known) = self.spellings.0.get(spelling) {
            self.advance(spelling.len());
            return Ok(known);
        }
        let guessed_end = self.pos + spelling.len();
        let attr = self.nested(rule)?;
        if self.pos >= guessed_end && self.pos == self.token_from(guessed_end) && attr.summary().weight <= HEAVIEST {
            if self.spellings.0.len() >= CAPACITY {
                self.spellings.0.clear();
            }
            self.spellings.0.insert(spelling, attr);
        }
        Ok(attr)
    }
}
