//! Finds where a run of hex digits ends, which is all the work that reading large weights takes.

use crate::Source;
use std::sync::OnceLock;

const BLOCK: usize = 8 << 10;

/// For each block of a source that is known to hold only hex digits, whether any is lowercase.
pub(crate) type Survey = Box<[OnceLock<bool>]>;

pub(crate) struct HexRun {
    pub digits: std::ops::Range<usize>,
    pub has_lowercase: bool,
}

/// How many hex digits the bytes start with, and whether any is lowercase.
fn leading_digits(bytes: &[u8]) -> (usize, bool) {
    let (mut length, mut has_lowercase) = (0, false);
    // Free of branches within a chunk, so that it compiles to vector code.
    for chunk in bytes.as_chunks::<256>().0 {
        let (mut worst, mut highest) = (0u8, 0u8);
        for &byte in chunk {
            let past_digits = byte.wrapping_sub(b'0').saturating_sub(9);
            let past_letters = (byte | 0x20).wrapping_sub(b'a').saturating_sub(5);
            worst = worst.max(past_digits.min(past_letters));
            highest = highest.max(byte);
        }
        if worst != 0 {
            break;
        }
        (length, has_lowercase) = (length + chunk.len(), has_lowercase | (highest >= b'a'));
    }
    while let Some(byte) = bytes.get(length).filter(|byte| byte.is_ascii_hexdigit()) {
        (length, has_lowercase) = (length + 1, has_lowercase | (*byte >= b'a'));
    }
    (length, has_lowercase)
}

impl Source {
    /// Checks digits ahead of the reader, for a thread that would else be idle.
    pub fn survey_digits(&self, is_wanted: impl Fn() -> bool) {
        let blocks = self.text.chunks_exact(BLOCK);
        let survey = self.survey.get_or_init(|| blocks.clone().map(|_| OnceLock::new()).collect());
        for (block, known) in blocks.zip(survey).take_while(|_| is_wanted()) {
            if let (BLOCK, has_lowercase) = leading_digits(block) {
                known.get_or_init(|| has_lowercase);
            }
        }
    }

    /// The longest run from `start` on.
    pub(crate) fn hex_run(&self, start: usize) -> HexRun {
        let (survey, mut run) = (self.survey.get(), HexRun { digits: start..start, has_lowercase: false });
        loop {
            let at = run.digits.end;
            let rest = &self.text[at..self.text.len().min((at / BLOCK + 1) * BLOCK)];
            let known = survey.filter(|_| rest.len() == BLOCK).and_then(|survey| survey[at / BLOCK].get());
            let (length, has_lowercase) = known.map_or_else(|| leading_digits(rest), |&known| (BLOCK, known));
            (run.digits.end, run.has_lowercase) = (at + length, run.has_lowercase | has_lowercase);
            if length < rest.len() || rest.is_empty() {
                return run;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_survey_changes_no_run() {
        let text = ["x".repeat(100), "0A".repeat(2 * BLOCK), "b".into(), "1".repeat(3 * BLOCK), "g".into()].concat();
        let text = text.clone() + &"F".repeat(3 * BLOCK);
        let (stop, lowercase) = (text.find('g').unwrap(), text.find('b').unwrap());
        let source = Source::new("", text.clone(), 1);
        for _ in 0..2 {
            for start in [100, BLOCK, lowercase, lowercase + 1, stop, stop + 1, text.len()] {
                let run = source.hex_run(start);
                assert_eq!(run.digits, start..if start <= stop { stop } else { text.len() });
                assert_eq!(run.has_lowercase, start <= lowercase);
            }
            source.survey_digits(|| true);
        }
    }
}
