//! The text of an input, and positions in it as a person counts them.

use crate::hex::Survey;
use crate::{Attr, Data};
use foldhash::HashMap;
use std::sync::{Arc, Once, OnceLock};

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
pub const BYTECODE_MAGIC: &[u8] = b"ML\xEFR";
/// How far into a location its file is looked for, which is done for every op.
const DEEPEST_ORIGIN: usize = 64;
const EXCERPT_BYTES: usize = 160;

pub struct Source {
    pub name: String,
    pub text: Vec<u8>,
    /// The number of the first line, which is not 1 for a piece of a split file.
    pub first_line: u32,
    line_starts: OnceLock<Vec<usize>>,
    counted_as_garbage: Once,
    pub(crate) survey: OnceLock<Survey>,
    origins: OnceLock<Origins>,
}

/// Bytecode has no lines to show. Its ops are numbered instead of having offsets, and are placed by their locations.
#[derive(Default)]
pub struct Origins {
    /// The number of the file, the line and the column.
    places: Vec<Option<(u32, u32, u32)>>,
    files: Vec<String>,
    /// Only while the ops are added, during which no attribute is collected.
    file_numbers: HashMap<Attr, u32>,
}

impl Origins {
    /// Returns the number of the next op.
    pub fn add(&mut self, mut location: Attr) -> u32 {
        let mut levels = 0..DEEPEST_ORIGIN;
        let place = loop {
            location = match *location.data() {
                _ if levels.next().is_none() => break None,
                Data::NameLoc { child: inner, .. } | Data::CallSiteLoc { callee: inner, .. } => inner,
                Data::FusedLoc { ref parts, .. } if !parts.is_empty() => parts[0],
                Data::FileLoc { file, line, column, .. } => {
                    let number = self.file_numbers.entry(file).or_insert_with(|| {
                        self.files.push(String::from_utf8_lossy(file.as_bytes().unwrap_or_default()).into());
                        self.files.len() as u32 - 1
                    });
                    break Some((*number, line, column));
                }
                _ => break None,
            };
        };
        self.places.push(place);
        self.places.len() as u32 - 1
    }
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>, first_line: u32) -> Arc<Source> {
        Arc::new(Source {
            name: name.into(),
            text: text.into(),
            first_line,
            line_starts: OnceLock::new(),
            counted_as_garbage: Once::new(),
            survey: OnceLock::new(),
            origins: OnceLock::new(),
        })
    }

    pub fn is_bytecode(&self) -> bool {
        self.text.starts_with(BYTECODE_MAGIC)
    }

    pub fn set_origins(&self, origins: Origins) {
        self.origins.get_or_init(|| origins);
    }

    /// The file, line and column of an op in bytecode. Without a location that is the bytecode's own name, and zeros.
    pub fn origin(&self, op: usize) -> (&str, u32, u32) {
        let known = self.origins.get().and_then(|origins| Some((origins, (*origins.places.get(op)?)?)));
        known
            .map_or((&self.name, 0, 0), |(origins, (file, line, column))| (&origins.files[file as usize], line, column))
    }

    pub(crate) fn note_kept_alive(&self) {
        self.counted_as_garbage.call_once(|| crate::interner::note_garbage(self.text.len()));
    }

    /// The index of the line that holds `offset`, and where that line starts.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', &self.text).map(|newline| newline + 1)).collect()
        });
        let index = starts.partition_point(|&start| start <= offset) - 1;
        let after_mark = index == 0 && offset >= BYTE_ORDER_MARK.len() && self.text.starts_with(BYTE_ORDER_MARK);
        (index, if after_mark { BYTE_ORDER_MARK.len() } else { starts[index] })
    }

    /// Columns count bytes, from 1.
    pub fn line_column(&self, offset: usize) -> (u32, u32) {
        let offset = offset.min(self.text.len());
        let (index, start) = self.line_at(offset);
        let narrow = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        (narrow(self.first_line as usize + index), narrow(offset - start + 1))
    }

    /// The line around `offset`, shortened if it is long, and how many of its characters come before `offset`.
    pub fn excerpt(&self, offset: usize) -> (String, usize) {
        let text = &self.text[..];
        let offset = offset.min(text.len());
        let line_start = self.line_at(offset).1;
        let ahead = &text[offset..text.len().min(offset + EXCERPT_BYTES + 1)];
        let line_end = offset + memchr::memchr2(b'\n', b'\r', ahead).unwrap_or(ahead.len());
        let centred = offset.saturating_sub(EXCERPT_BYTES / 2);
        let start = centred.min(line_end.saturating_sub(EXCERPT_BYTES)).max(line_start);
        let end = line_end.min(start + EXCERPT_BYTES);
        let before = readable(&text[start..offset]);
        let before = if start > line_start { format!("...{}", before.trim_start_matches('\u{FFFD}')) } else { before };
        let after = readable(&text[offset..end]);
        let after = if end < line_end { format!("{}...", after.trim_end_matches('\u{FFFD}')) } else { after };
        let caret = before.chars().count();
        (before + &after, caret)
    }
}

/// Control characters would move the caret or upset a terminal.
fn readable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(char::is_control, " ")
}
