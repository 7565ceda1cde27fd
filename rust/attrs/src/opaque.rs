//! What the text of an unknown dialect's type or attribute refers to: symbols, and distinct attributes.

use crate::{Attr, Data, Parser, Source};
use std::ops::Range;

enum Mention {
    /// The offset of the first `@` of `@a::@b`.
    Symbol(usize),
    /// The digits in `distinct[7]<`, and their value.
    Distinct(Range<usize>, u32),
}

fn mentions(text: &str) -> impl Iterator<Item = Mention> {
    let (bytes, mut at, mut in_string) = (text.as_bytes(), 0, false);
    std::iter::from_fn(move || {
        while let Some(&byte) = bytes.get(at) {
            let here = at;
            at += 1;
            match byte {
                b'"' => in_string = !in_string,
                b'\\' if in_string => at += 1,
                b'@' if !in_string && !text[..here].trim_end().ends_with("::") => return Some(Mention::Symbol(here)),
                b'[' if !in_string && ends_with_word(text[..here].trim_end(), "distinct") => {
                    let rest = text[at..].trim_start();
                    let (start, digits) =
                        (text.len() - rest.len(), rest.bytes().take_while(u8::is_ascii_digit).count());
                    let after = rest[digits..].trim_start().strip_prefix(']').map(str::trim_start);
                    if let Ok(number) = rest[..digits].parse()
                        && after.is_some_and(|after| after.starts_with('<'))
                    {
                        return Some(Mention::Distinct(start..start + digits, number));
                    }
                }
                _ => {}
            }
        }
        None
    })
}

fn ends_with_word(text: &str, word: &str) -> bool {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_.$@#!".contains(c);
    text.strip_suffix(word).is_some_and(|before| !before.ends_with(is_in_word))
}

/// Where each number of a distinct attribute stands in the text, and its value.
pub(crate) fn distinct_numbers(text: &str) -> impl Iterator<Item = (Range<usize>, u32)> {
    mentions(text).filter_map(|mention| match mention {
        Mention::Distinct(digits, number) => Some((digits, number)),
        Mention::Symbol(_) => None,
    })
}

fn symbols_in(text: &str, found: &mut Vec<Attr>) {
    let source = Source::new("", text, 1);
    let mut parser = Parser::new(&source);
    for mention in mentions(text) {
        if let Mention::Symbol(start) = mention {
            parser.pos = start;
            found.extend(parser.attribute().ok());
        }
    }
}

/// Each `@name` in these types and attributes, at any depth. Unknown text is taken to refer to all that it names.
pub fn symbol_references(attrs: impl Iterator<Item = Attr>) -> Vec<Attr> {
    let has_symbols = |attr: &Attr| attr.is_some() && attr.summary().has_symbols;
    let mut pending: Vec<Attr> = attrs.filter(has_symbols).collect();
    let (mut seen, mut found) = (foldhash::HashSet::default(), Vec::new());
    while let Some(attr) = pending.pop() {
        match attr.data() {
            Data::Symbol(_) => found.push(attr),
            Data::Opaque { text, .. } => symbols_in(text, &mut found),
            _ => {}
        }
        attr.children(|child| pending.extend((has_symbols(&child) && seen.insert(child)).then_some(child)));
    }
    found
}
