//! Punctuation, words, names and strings.

use super::{Parsed, Parser};
use crate::Attr;
use std::borrow::Cow;

const WORD_START: u8 = 1;
const WORD: u8 = 2;
const SUFFIX: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD_START | WORD | SUFFIX,
            b'0'..=b'9' | b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(class: u8, byte: u8) -> bool {
    CLASSES[byte as usize] & class != 0
}

/// Whether a name can be written without quotes.
pub(crate) fn is_bare_word(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| is(WORD_START, first)) && name.iter().all(|&byte| is(WORD, byte))
}

impl<'a> Parser<'a> {
    #[inline(always)]
    pub(super) fn byte_at(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    /// The next byte, or 0 at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.pos)
    }

    #[inline]
    pub fn at_end(&self) -> bool {
        self.pos >= self.text.len()
    }

    /// Moves past `bytes` bytes, and the space and comments after them.
    #[inline]
    pub fn advance(&mut self, bytes: usize) {
        self.pos = self.token_from(self.pos + bytes);
    }

    /// Where the first token at or after `offset` starts.
    #[inline]
    pub fn token_from(&self, mut offset: usize) -> usize {
        loop {
            match self.byte_at(offset) {
                b' ' | b'\n' | b'\t' | b'\r' => offset += 1,
                b'/' if self.byte_at(offset + 1) == b'/' => offset = self.line_end(offset),
                _ => return offset,
            }
        }
    }

    #[inline(never)]
    pub(super) fn line_end(&self, offset: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text[offset..]).map_or(self.text.len(), |length| offset + length)
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { self.expected(&[byte]) }
    }

    #[cold]
    fn expected(&self, token: &[u8]) -> Parsed<()> {
        self.error(format!("expected '{}'", String::from_utf8_lossy(token)))
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.text.get(self.pos..).unwrap_or_default()
    }

    /// Consumes punctuation such as `->`, or a whole keyword.
    #[inline]
    pub fn eat_token(&mut self, token: &str) -> bool {
        let token = token.as_bytes();
        let is_word = token.first().is_some_and(|&first| is(WORD_START, first));
        let found = self.rest().starts_with(token) && !(is_word && is(WORD, self.byte_at(self.pos + token.len())));
        if found {
            self.advance(token.len());
        }
        found
    }

    #[inline]
    pub fn expect_token(&mut self, token: &str) -> Parsed<()> {
        if self.eat_token(token) { Ok(()) } else { self.expected(token.as_bytes()) }
    }

    /// The ASCII bytes from `start` on that `accept` takes.
    #[inline(always)]
    pub(super) fn run(&self, start: usize, accept: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.text.get(start..).unwrap_or_default();
        let length = rest.iter().position(|&byte| !(accept(byte) && byte.is_ascii())).unwrap_or(rest.len());
        // SAFETY: every byte before `length` is ASCII.
        unsafe { std::str::from_utf8_unchecked(&rest[..length]) }
    }

    #[inline]
    pub fn word_at(&self, start: usize) -> &'a str {
        if is(WORD_START, self.byte_at(start)) { self.run(start, |byte| is(WORD, byte)) } else { "" }
    }

    /// The bare identifier that comes next, or "".
    #[inline]
    pub fn peek_word(&self) -> &'a str {
        self.word_at(self.pos)
    }

    #[inline]
    pub fn word(&mut self) -> Option<&'a str> {
        let word = self.peek_word();
        if word.is_empty() {
            return None;
        }
        self.advance(word.len());
        Some(word)
    }

    /// The name after the sigil at `sigil`, or "".
    #[inline(always)]
    pub fn suffix_at(&self, sigil: usize) -> &'a str {
        if self.byte_at(sigil + 1).is_ascii_digit() {
            self.run(sigil + 1, |byte| byte.is_ascii_digit())
        } else {
            self.run(sigil + 1, |byte| is(SUFFIX, byte))
        }
    }

    /// At `%`, `^`, `#` or `!`: consumes the sigil and the name, and returns the name.
    #[inline(always)]
    pub fn suffix_id(&mut self) -> Parsed<&'a str> {
        let name = self.suffix_at(self.pos);
        if name.is_empty() {
            return self.error(format!("expected a name after '{}'", self.peek().escape_ascii()));
        }
        self.advance(1 + name.len());
        Ok(name)
    }

    /// The offset just past the string whose quote is at `start`.
    pub(super) fn string_end(&self, start: usize) -> Parsed<usize> {
        let mut offset = start + 1;
        loop {
            let found = memchr::memchr3(b'"', b'\\', b'\n', &self.text[offset..]);
            offset = found.map_or(self.text.len(), |length| offset + length);
            offset += match self.text[offset..] {
                [b'"', ..] => return Ok(offset + 1),
                [b'\\', b'"' | b'\\' | b'n' | b't', ..] => 2,
                [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => 3,
                [b'\\', ..] => return self.error_at(offset, "unknown escape in string"),
                _ => return self.error_at(start, "this string has no closing '\"'"),
            };
        }
    }

    /// A quoted string with its escapes resolved, borrowed if it has none.
    pub fn borrowed_string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return self.error("expected a string");
        }
        let end = self.string_end(self.pos)?;
        let mut rest = &self.text[self.pos + 1..end - 1];
        self.pos = self.token_from(end);
        let mut bytes = Vec::new();
        while let Some(backslash) = memchr::memchr(b'\\', rest) {
            bytes.extend_from_slice(&rest[..backslash]);
            let digit = |i: usize| (rest[backslash + i] as char).to_digit(16).unwrap_or(0) as u8;
            let (byte, length) = match rest[backslash + 1] {
                b'n' => (b'\n', 2),
                b't' => (b'\t', 2),
                quoted @ (b'"' | b'\\') => (quoted, 2),
                _ => (digit(1) << 4 | digit(2), 3),
            };
            bytes.push(byte);
            rest = &rest[backslash + length..];
        }
        if bytes.is_empty() {
            return Ok(rest.into());
        }
        bytes.extend_from_slice(rest);
        Ok(bytes.into())
    }

    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        Ok(self.borrowed_string()?.into_owned())
    }

    pub(super) fn word_or_string(&mut self, wanted: &str) -> Parsed<Cow<'a, [u8]>> {
        match self.word() {
            Some(word) => Ok(word.as_bytes().into()),
            None if self.peek() == b'"' => self.borrowed_string(),
            None => self.error(format!("expected {wanted}")),
        }
    }

    /// `@name` or `@"name"`, as a string attribute.
    pub fn symbol_name(&mut self) -> Parsed<Attr> {
        if self.peek() != b'@' {
            return self.error("expected a symbol name such as '@name'");
        }
        self.pos += 1;
        Ok(Attr::byte_string(self.word_or_string("a name after '@'")?))
    }
}
