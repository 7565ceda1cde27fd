//! Types and attributes that a dialect defines.

use super::Printer;
use crate::{Attr, Data, DialectDef, DialectSyntax, Piece};

/// Whether the body can follow `dialect.mnemonic`. If not, both go inside `dialect<...>`.
fn has_dotted_form(syntax: &DialectSyntax) -> bool {
    let pieces = match syntax {
        DialectSyntax::Pieces(pieces) => pieces,
        DialectSyntax::Enum { bare, .. } => return !bare,
    };
    match &pieces[..] {
        [] | [Piece::Text] => true,
        [Piece::Literal(first), .., Piece::Literal(last)] => first == "<" && last == ">",
        _ => false,
    }
}

/// Whether a space goes between two pieces.
fn is_spaced(before: &Piece, after: &Piece) -> bool {
    let before = if let Piece::Literal(token) = before { token } else { "word" };
    let follows_word = before.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    match after {
        _ if matches!(before, "<" | "(" | "[" | "{") => false,
        Piece::Literal(token) if matches!(&token[..], ">" | ")" | "]" | "}" | ",") => false,
        Piece::Literal(token) if matches!(&token[..], "<" | "(" | "[" | "{") => !follows_word,
        _ => true,
    }
}

impl Printer {
    pub(super) fn dialect_attribute(&mut self, def: &DialectDef, attr: Attr) {
        self.put(if def.is_type { "!" } else { "#" });
        match (&def.syntax, def.name.split_once('.')) {
            (syntax, Some((dialect, mnemonic))) if !has_dotted_form(syntax) => {
                let is_tight = matches!(syntax, DialectSyntax::Pieces(all) if !is_spaced(&Piece::Keyword, &all[0]));
                let space = if is_tight { "" } else { " " };
                [dialect, "<", mnemonic, space].into_iter().for_each(|part| self.put(part));
                self.dialect_body(attr);
                self.put(">");
            }
            _ => {
                self.put(&def.name);
                self.dialect_body(attr);
            }
        }
    }

    /// What follows the name of a dialect's type or attribute. Anything else is printed whole.
    pub fn dialect_body(&mut self, attr: Attr) {
        let Data::Dialect { def, parameters } = attr.data() else { return self.attribute(attr) };
        match &def.syntax {
            DialectSyntax::Pieces(pieces) => self.pieces(pieces, parameters),
            DialectSyntax::Enum { groups, separator, bare, .. } => {
                self.put(if *bare { "" } else { "<" });
                self.enum_cases(parameters, groups, separator);
                self.put(if *bare { "" } else { ">" });
            }
        }
    }

    fn enum_cases(&mut self, set: &[Attr], groups: &[(String, Vec<String>)], separator: &str) {
        let mut cases: Vec<&str> = set.iter().filter_map(|case| case.as_str()).collect();
        let mut names = Vec::new();
        // Later groups go first, since a group can only be built from what is defined before it.
        for (name, members) in groups.iter().rev() {
            let applies =
                if members.is_empty() { set.is_empty() } else { members.iter().all(|case| cases.contains(&&case[..])) };
            if applies && (names.is_empty() || !members.is_empty()) {
                cases.retain(|case| !members.iter().any(|member| member == case));
                names.push(&name[..]);
            }
        }
        for (i, name) in names.iter().chain(&cases).enumerate() {
            self.put(if i > 0 { separator } else { "" });
            self.word_or_string(name.as_bytes());
        }
    }

    fn pieces(&mut self, pieces: &[Piece], parameters: &[Attr]) {
        let mut parameters = parameters.iter().copied();
        for (i, piece) in pieces.iter().enumerate() {
            if i > 0 && is_spaced(&pieces[i - 1], piece) {
                self.put(" ");
            }
            if let Piece::Literal(token) = piece {
                self.put(token);
                continue;
            }
            let parameter = parameters.next().unwrap_or_default();
            match (piece, parameter.data()) {
                (Piece::Integer, _) => self.attribute_without_type(parameter),
                (Piece::Types | Piece::Integers, Data::Array(items)) => {
                    self.separated(items.iter().copied(), Printer::attribute_without_type);
                }
                (Piece::Keywords, Data::Array(items)) => {
                    self.separated(items.iter(), |printer, item| printer.put(item.as_str().unwrap_or_default()));
                }
                (Piece::Text, _) => {
                    ["<", parameter.as_str().unwrap_or_default(), ">"].into_iter().for_each(|part| self.put(part))
                }
                (Piece::Keyword, Data::Str { bytes, .. }) => self.out.extend_from_slice(bytes),
                _ => self.attribute(parameter),
            }
        }
    }
}
