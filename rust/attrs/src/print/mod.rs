//! Prints types and attributes as MLIR spells them.

mod affine;
mod attributes;
mod dialects;
mod elements;
mod float;
mod prelude;
mod text;
mod types;

pub use prelude::{Numbering, Prelude};
pub(crate) use prelude::{resource_block, resource_key};
pub use text::Text;

use crate::parse::is_bare_word;
use crate::{Attr, Blob, Data, deep};
use foldhash::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

const LONGEST_CACHED: usize = 192;
const CACHE_BYTES: usize = 1 << 18;

#[derive(Default)]
pub struct Printer {
    pub out: Vec<u8>,
    /// The aliases, distinct numbers and resource names to use.
    pub prelude: Option<Arc<Prelude>>,
    /// Records what a prelude for the printed text has to hold.
    pub collecting: Option<Prelude>,
    /// Constants of more elements than this, splats apart, are left out. Set it before printing.
    pub elide_larger_than: Option<u64>,
    /// Constants of more elements than this are one hex string. Set it before printing, or MLIR's default holds.
    pub most_listed: Option<u64>,
    /// Public only so that `..Printer::default()` works.
    #[doc(hidden)]
    pub state: PrinterState,
}

#[derive(Default)]
pub struct PrinterState {
    /// Blobs whose digits belong at these positions of `out`.
    blobs: Vec<(usize, Blob)>,
    spellings: HashMap<Attr, Range<u32>>,
    spelling_bytes: Vec<u8>,
    /// Numbers the distinct attributes and names the resources that no prelude covers.
    unlisted: Prelude,
    /// Distinct attributes keep the numbers, and resources the names, that their file gave them.
    within_file: bool,
}

/// When the type after an attribute is left out.
#[derive(Clone, Copy, PartialEq)]
enum Elide {
    Never,
    /// For i64 and f64, which a bare number has.
    IfDefault,
    Always,
}

impl Printer {
    /// Prints a type or an attribute.
    #[inline]
    pub fn attribute(&mut self, attr: Attr) {
        match attr {
            Attr::I32 => self.put("i32"),
            Attr::I64 => self.put("i64"),
            Attr::F32 => self.put("f32"),
            Attr::INDEX => self.put("index"),
            Attr::I1 => self.put("i1"),
            _ => self.cached(attr),
        }
    }

    pub fn attribute_without_type(&mut self, attr: Attr) {
        self.eliding(attr, Elide::Always);
    }

    fn eliding(&mut self, attr: Attr, elide: Elide) {
        if attr.ty().is_none() { self.attribute(attr) } else { self.spell(attr, elide) }
    }

    fn cached(&mut self, attr: Attr) {
        if let Some(range) = self.state.spellings.get(&attr) {
            return self.out.extend_from_slice(&self.state.spelling_bytes[range.start as usize..range.end as usize]);
        }
        let (start, blobs) = (self.out.len(), self.state.blobs.len());
        self.spell(attr, Elide::Never);
        let (spelling, state) = (&self.out[start..], &mut self.state);
        // An integer is as quick to print as to look up, and few of them repeat.
        let is_worth_keeping = spelling.len() <= LONGEST_CACHED && !matches!(attr.data(), Data::Int { .. });
        if is_worth_keeping && blobs == state.blobs.len() && !attr.needs_prelude() {
            if state.spelling_bytes.len() > CACHE_BYTES {
                state.spellings.clear();
                state.spelling_bytes.clear();
            }
            let at = state.spelling_bytes.len() as u32;
            state.spelling_bytes.extend_from_slice(spelling);
            state.spellings.insert(attr, at..at + spelling.len() as u32);
        }
    }

    fn spell(&mut self, attr: Attr, elide: Elide) {
        if attr.depth() <= 2 { self.spell_here(attr, elide) } else { deep(|| self.spell_here(attr, elide)) }
    }

    /// The text of `attr` for use inside opaque text of the file it was read from.
    pub(crate) fn spelling_within_file(attr: Attr) -> Vec<u8> {
        let mut printer = Printer::default();
        printer.state.within_file = true;
        printer.spell(attr, Elide::Never);
        printer.take().into_bytes()
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Printer, T)) {
        for (i, item) in items.into_iter().enumerate() {
            if i > 0 {
                self.put(", ");
            }
            print(self, item);
        }
    }

    fn list(&mut self, items: &[Attr]) {
        self.separated(items.iter().copied(), Printer::attribute);
    }

    #[inline]
    pub fn integer(&mut self, value: i64) {
        self.put(itoa::Buffer::new().format(value));
    }

    /// Prints `bytes` in quotes.
    pub fn string(&mut self, bytes: &[u8]) {
        self.out.push(b'"');
        for &byte in bytes {
            match byte {
                b'\\' => self.put("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte),
                _ => {
                    let digit = |value: u8| const_hex::HEX_CHARS_UPPER[usize::from(value)];
                    self.out.extend_from_slice(&[b'\\', digit(byte >> 4), digit(byte & 15)]);
                }
            }
        }
        self.out.push(b'"');
    }

    /// Prints `name` bare if it can be, and otherwise in quotes.
    pub fn word_or_string(&mut self, name: &[u8]) {
        if is_bare_word(name) { self.out.extend_from_slice(name) } else { self.string(name) }
    }

    /// `@name` or `@"name"`.
    pub fn symbol_name(&mut self, name: &[u8]) {
        self.out.push(b'@');
        self.word_or_string(name);
    }
}

impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut printer = Printer::default();
        printer.spell(*self, Elide::Never);
        f.write_str(&String::from_utf8_lossy(&printer.take().into_bytes()))
    }
}
