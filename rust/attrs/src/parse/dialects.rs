//! Types and attributes that start with `!` or `#`: defined by a dialect, opaque, or aliases.

use super::{Parsed, Parser};
use crate::opaque::distinct_numbers;
use crate::{Attr, Data, DialectDef, DialectSyntax, Piece, Printer, find_dialect_def};

/// Whether `dialect<body>` is spelled `dialect.body`.
fn has_dotted_form(body: &str) -> bool {
    let tail = body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
    body.starts_with(|c: char| c.is_ascii_alphabetic()) && (tail.is_empty() || is_one_group(tail))
}

/// Whether `text` starts with a `<` that its last byte closes.
fn is_one_group(text: &str) -> bool {
    let (mut depth, mut in_string, mut previous) = (0, false, 0);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if in_string => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'<' if !in_string => depth += 1,
            b'>' if !in_string && previous != b'-' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return byte == b'>' && bytes.len() == 0;
        }
        previous = byte;
    }
    false
}

impl Parser<'_> {
    pub(super) fn dialect_attribute(&mut self, known: Attr) -> Parsed<Attr> {
        let start = self.pos;
        let has_body = self.byte_at(start + 1 + self.suffix_at(start).len()) == b'<';
        if !has_body && !self.suffix_at(start).contains('.') {
            return self.alias_use();
        }
        let attr = if has_body {
            self.remembered(*b"<>", 1, Self::dialect_or_alias)?
        } else {
            self.nested(Self::dialect_or_alias)?
        };
        let Data::Opaque { text, distinct_base, .. } = attr.data() else { return Ok(attr) };
        match self.optional_type(known)? {
            Attr::NONE => Ok(attr),
            ty => self
                .build(start, Data::Opaque { is_type: false, text: text.clone(), distinct_base: *distinct_base, ty }),
        }
    }

    /// At `!` or `#`. A type after an attribute is left unread.
    pub(super) fn dialect_or_alias(&mut self) -> Parsed<Attr> {
        let (start, is_type) = (self.pos, self.peek() == b'!');
        let name = self.suffix_at(start);
        let name_end = start + 1 + name.len();
        let has_body = self.byte_at(name_end) == b'<';
        let (dialect, mnemonic) = match name.split_once('.') {
            Some(parts) => parts,
            None if has_body && !name.is_empty() => (name, ""),
            None => return self.alias_use(),
        };
        if !super::is_bare_word(dialect.as_bytes()) || dialect == "builtin" {
            return self.error(format!("'{dialect}' is not a dialect that can define types or attributes"));
        }
        if name.contains('.') {
            if let Some(def) = find_dialect_def(name, is_type) {
                self.pos = self.token_from(name_end);
                return self.dialect_body(def);
            }
        } else {
            let inner = self.token_from(name_end + 1);
            let mnemonic = self.word_at(inner);
            if let Some(def) = find_dialect_def(&format!("{dialect}.{mnemonic}"), is_type) {
                self.pos = self.token_from(inner + mnemonic.len());
                let attr = self.dialect_body(def)?;
                self.expect(b'>')?;
                return Ok(attr);
            }
        }

        self.pos = name_end;
        let brackets = if has_body { self.opaque_body()? } else { String::new() };
        self.advance(0);
        let body = match brackets.get(1..brackets.len().saturating_sub(1)) {
            Some(inside) if name == dialect => inside.to_owned(),
            _ => format!("{mnemonic}{brackets}"),
        };
        self.keep_resources_named_in(&body);
        let is_dotted = has_dotted_form(if name == dialect { &body } else { mnemonic });
        let text = if is_dotted { format!("{dialect}.{body}") } else { format!("{dialect}<{body}>") };
        let distinct_base = distinct_numbers(&text).next().map_or(0, |_| self.distinct_base());
        Ok(Attr::new(Data::Opaque { is_type, text: text.into(), distinct_base, ty: Attr::NONE }))
    }

    /// The text from `<` to its `>`, with aliases expanded since their definitions are not printed again.
    fn opaque_body(&mut self) -> Parsed<String> {
        let start = self.pos;
        let mut body = Vec::new();
        let mut copied = start;
        let mut closers = Vec::new();
        loop {
            let (here, next) = (self.pos, self.byte_at(self.pos + 1));
            self.pos += 1;
            match self.byte_at(here) {
                b'<' => closers.push(b'>'),
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'-' if next == b'>' => self.pos += 1,
                // The `>=` of an affine set.
                b'>' if next == b'=' && closers.last() == Some(&b')') => {}
                closer @ (b'>' | b')' | b']' | b'}') => {
                    if closers.pop() != Some(closer) {
                        return self.error_at(here, format!("unbalanced '{}'", closer as char));
                    }
                    if closers.is_empty() {
                        break;
                    }
                }
                b'"' => self.pos = self.string_end(here)?,
                b'#' | b'!' => {
                    let end = self.pos + self.suffix_at(here).len();
                    if self.byte_at(end) != b'<'
                        && let Some(attr) = self.alias_at(here)?
                    {
                        self.expand(here, attr.summary().weight)?;
                        body.extend_from_slice(&self.text[copied..here]);
                        body.extend(Printer::spelling_within_file(attr));
                        (self.pos, copied) = (end, end);
                    }
                }
                0 => return self.error_at(start, "this '<' is never closed"),
                _ => {}
            }
        }
        body.extend_from_slice(&self.text[copied..self.pos]);
        String::from_utf8(body).or_else(|_| self.error_at(start, "this text is not valid UTF-8"))
    }

    /// What follows the name of `def`, such as `<a, b>`.
    pub fn dialect_body(&mut self, def: &'static DialectDef) -> Parsed<Attr> {
        let start = self.pos;
        match &def.syntax {
            DialectSyntax::Pieces(pieces) => {
                let mut parameters = Vec::new();
                for piece in pieces {
                    parameters.extend(self.piece(piece)?);
                }
                self.build(start, Data::Dialect { def, parameters: parameters.into() })
            }
            DialectSyntax::Enum { cases, flags, groups, separator, bare } => {
                let known = || cases.iter().chain(groups.iter().map(|(name, _)| name)).map(String::as_str);
                let separator = if separator.contains('|') { b'|' } else { b',' };
                if !bare {
                    self.expect(b'<')?;
                }
                let mut names = Vec::new();
                let mut more = !(*flags && self.peek() == b'>');
                while more {
                    let start = self.pos;
                    let written = self.word_or_string("").unwrap_or_default();
                    let Some(name) = known().find(|name| name.as_bytes() == &*written) else {
                        let choices = known().collect::<Vec<_>>().join(", ");
                        return self.error_at(start, format!("expected a case of '{}': one of {choices}", def.name));
                    };
                    names.push(name);
                    more = *flags && self.eat(separator);
                }
                if !bare {
                    self.expect(b'>')?;
                }
                self.located(start, def.enum_attr(&names).ok_or_else(|| format!("invalid cases for '{}'", def.name)))
            }
        }
    }

    fn piece(&mut self, piece: &Piece) -> Parsed<Option<Attr>> {
        let integer = |parser: &mut Self| Ok(Attr::int(Attr::I64, parser.integer()?));
        let keyword = |parser: &mut Self| match parser.word() {
            Some(word) => Ok(Attr::string(word)),
            None => parser.error("expected a keyword"),
        };
        Ok(Some(match piece {
            // The `x` of a shape runs into what follows it.
            Piece::Literal(token) if token == "x" => return self.expect(b'x').map(|()| None),
            Piece::Literal(token) => return self.expect_token(token).map(|()| None),
            Piece::Type => self.ty()?,
            Piece::Attribute => self.attribute()?,
            Piece::Integer => integer(self)?,
            Piece::Types => self.open_list(Self::at_type, Self::ty)?,
            Piece::Integers => self.open_list(|parser| matches!(parser.peek(), b'-' | b'0'..=b'9'), integer)?,
            Piece::Text if self.peek() != b'<' => return self.error("expected '<'"),
            Piece::Text => {
                let body = self.opaque_body()?;
                self.advance(0);
                Attr::string(&body[1..body.len() - 1])
            }
            Piece::Keyword => keyword(self)?,
            Piece::Keywords => self.open_list(|parser| parser.peek().is_ascii_alphabetic(), keyword)?,
        }))
    }

    /// A list without brackets. A comma that no item follows belongs to the next piece.
    fn open_list(&mut self, at_item: fn(&Self) -> bool, item: fn(&mut Self) -> Parsed<Attr>) -> Parsed<Attr> {
        let mut items = Vec::new();
        let mut end = self.pos;
        while (items.is_empty() || self.eat(b',')) && at_item(self) {
            items.push(item(self)?);
            end = self.pos;
        }
        self.pos = end;
        Ok(Attr::array(&items))
    }
}
