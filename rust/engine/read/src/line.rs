//! A line of text as a key: all of it but the names of its values and blocks.

use crate::scope::Mention;
use memchr::memmem::Finder;
use rewright_attrs::Parser;
use std::sync::LazyLock;

const MOST_WORDS: usize = 96;
const MOST_NAMES: usize = 16;

#[derive(Clone)]
pub struct Line<'a> {
    /// Its text without the names, eight bytes at a time; which names are the same; and the token that follows it.
    key: [u64; MOST_WORDS],
    words: usize,
    pub hash: u64,
    names: [Mention<'a>; MOST_NAMES],
    name_count: usize,
    /// Where the `{` that ends it stands.
    pub opening: Option<usize>,
    /// Where the token after it starts.
    pub end: usize,
}

impl Default for Line<'_> {
    fn default() -> Self {
        let names = [Mention { name: "", index: 0, offset: 0 }; MOST_NAMES];
        Line { key: [0; MOST_WORDS], words: 0, hash: 0, names, name_count: 0, opening: None, end: 0 }
    }
}

/// The top bit of the first byte of `word` that is `byte`, and perhaps of later ones.
#[inline(always)]
fn first_in(word: u64, byte: u8) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let others = word ^ (ONES * u64::from(byte));
    others.wrapping_sub(ONES) & !others & ONES << 7
}

/// Where the space before the location on a line is, if there is one.
fn location_start(p: &Parser, start: usize) -> Option<usize> {
    static LOCATION: LazyLock<Finder> = LazyLock::new(|| Finder::new(" loc("));
    let window = &p.text[start..p.text.len().min(start + 8 * MOST_WORDS)];
    Some(start + LOCATION.find(&window[..memchr::memchr(b'\n', window).unwrap_or(window.len())])?)
}

impl<'a> Line<'a> {
    #[inline(always)]
    pub fn key(&self) -> &[u64] {
        &self.key[..self.words]
    }

    #[inline(always)]
    pub fn names(&self) -> &[Mention<'a>] {
        &self.names[..self.name_count]
    }

    /// Scans from `start` to the end of the line, or `has_locations`, up to its location. None if it cannot be a key.
    #[inline(always)]
    pub fn scan(&mut self, p: &Parser<'a>, start: usize, dialect: &str, has_locations: bool) -> Option<()> {
        let limit = if has_locations { location_start(p, start) } else { None }.unwrap_or(usize::MAX);
        let (text, mut at, mut words, mut names, mut hash, mut repeats) = (p.text, start, 0, 0, 0u64, 0u64);
        let mut add = |word: u64| {
            *self.key.get_mut(words)? = word;
            (words, hash) = (words + 1, (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15));
            Some(())
        };
        loop {
            let word = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
            let at_limit = if limit - at < 8 { 0x80 << (8 * (limit - at)) } else { 0 };
            let stops = first_in(word, b'%') | first_in(word, b'^') | first_in(word, b'\n') | at_limit;
            // The word is cut after the stop, which therefore tells where it ends.
            add(word & (stops ^ stops.wrapping_sub(1)))?;
            at += stops.trailing_zeros() as usize / 8;
            if stops == 0 {
                continue;
            } else if text[at] != b'%' && text[at] != b'^' {
                break;
            }
            let name = p.suffix_at(at);
            let last = name.as_bytes().last()?;
            let is_same = |earlier: &Mention| earlier.name.as_bytes().last() == Some(last) && earlier.name == name;
            let first = self.names[..names].iter().position(is_same).unwrap_or(names);
            *self.names.get_mut(names)? = Mention { name, index: 0, offset: at as u32 };
            (names, at, repeats) = (names + 1, at + 1 + name.len(), repeats << 4 | first as u64);
            if *text.get(at)? == b'#' {
                return None;
            }
        }
        add(repeats)?;
        add(dialect.as_ptr() as u64)?;
        let last = at.checked_sub(if text[at.checked_sub(1)?] == b'\r' { 2 } else { 1 })?;
        (self.opening, self.end) = ((text[last] == b'{').then_some(last), p.token_from(at));
        // An optional part of the op could start on the next line. After a comma, the reader looks one token further.
        if self.opening.is_none() {
            let next = *text.get(self.end).filter(|&&next| next != b',')?;
            add(next.into())?;
            if next != b'%' {
                for part in p.word_at(self.end).as_bytes().chunks(8) {
                    add(part.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))?;
                }
            }
        }
        (self.words, self.name_count, self.hash) = (words, names, hash ^ hash >> 32);
        Some(())
    }
}
