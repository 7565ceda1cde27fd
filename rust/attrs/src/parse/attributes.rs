//! Builtin attributes.

use super::{Parsed, Parser};
use crate::{Attr, DYNAMIC, Data};
use foldhash::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};

/// A base for distinct ids that no other file has. The low 32 bits are left for a file's own numbering.
pub fn fresh_distinct_ids() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed) << 32
}

impl Parser<'_> {
    #[inline]
    pub fn attribute(&mut self) -> Parsed<Attr> {
        self.attribute_of(Attr::NONE)
    }

    /// An attribute whose type, if it has one, is `ty` and is not written.
    pub fn attribute_of(&mut self, ty: Attr) -> Parsed<Attr> {
        match self.peek() {
            b'0'..=b'9' | b'-' => self.number_attribute(ty),
            b'{' => self.dictionary(),
            b'd' if ty.is_none() && self.rest().starts_with(b"dense<") => self.remembered(*b"<>", 2, |parser| {
                parser.advance("dense".len());
                parser.dense(ty)
            }),
            b'#' => self.dialect_attribute(ty),
            b'a' if self.rest().starts_with(b"array<") || self.rest().starts_with(b"affine_map<") => {
                self.remembered(*b"<>", 1, |parser| parser.keyword_attribute(ty))
            }
            _ => self.nested(|parser| parser.other_attribute(ty)),
        }
    }

    /// `known` if there is one, else the type after a colon, else `NONE`.
    #[inline]
    pub(super) fn optional_type(&mut self, known: Attr) -> Parsed<Attr> {
        if known.is_none() && self.eat(b':') { self.ty() } else { Ok(known) }
    }

    fn other_attribute(&mut self, known: Attr) -> Parsed<Attr> {
        let start = self.pos;
        let data = match self.peek() {
            b'"' => Data::Str { bytes: self.borrowed_string()?.into(), ty: self.optional_type(known)? },
            b'[' => {
                self.advance(1);
                Data::Array(self.list_until(b']', Self::attribute)?.into())
            }
            b'@' => {
                let mut names = vec![self.symbol_name()?];
                while self.eat_token("::") {
                    names.push(self.symbol_name()?);
                }
                Data::Symbol(names.into())
            }
            _ if self.at_type() => return self.ty(),
            _ => return self.keyword_attribute(known),
        };
        self.build(start, data)
    }

    fn keyword_attribute(&mut self, known: Attr) -> Parsed<Attr> {
        let start = self.pos;
        let data = match self.word().unwrap_or_default() {
            "true" => return Ok(Attr::TRUE),
            "false" => return Ok(Attr::FALSE),
            "unit" => return Ok(Attr::UNIT),
            "dense" => return self.dense(known),
            "distinct" => return self.distinct(start),
            "loc" => {
                self.pos = start;
                return self.known_location();
            }
            "array" => self.dense_array()?,
            "sparse" => self.sparse(known)?,
            "dense_resource" => self.dense_resource(known)?,
            "affine_map" => self.affine_map()?,
            "affine_set" => self.affine_set()?,
            "strided" => self.strided()?,
            _ => return self.error_at(start, "expected an attribute"),
        };
        self.build(start, data)
    }

    /// `{name = value, flag}`.
    pub fn dictionary(&mut self) -> Parsed<Attr> {
        if self.peek() != b'{' {
            return self.error("expected '{'");
        }
        self.remembered(*b"{}", 1, |parser| parser.dictionary_with(|parser, _| parser.attribute()))
    }

    /// A dictionary in which `value` reads what follows each name and its `=`.
    pub fn dictionary_with(&mut self, mut value: impl FnMut(&mut Self, Attr) -> Parsed<Attr>) -> Parsed<Attr> {
        let start = self.pos;
        self.expect(b'{')?;
        let mut seen = HashSet::default();
        let entries = self.list_until(b'}', |parser| {
            let start = parser.pos;
            let text = parser.word_or_string("an attribute name")?;
            let name = Attr::byte_string(&*text);
            if text.is_empty() {
                return parser.error_at(start, "an attribute name cannot be empty");
            }
            if !seen.insert(name) {
                return parser.error_at(start, format!("duplicate key {name} in dictionary"));
            }
            Ok((name, if parser.eat(b'=') { value(parser, name)? } else { Attr::UNIT }))
        })?;
        self.within_depth(start, Attr::dict(entries))
    }

    fn strided(&mut self) -> Parsed<Data> {
        let extent = |parser: &mut Self| {
            let start = parser.pos;
            if parser.eat(b'?') {
                return Ok(DYNAMIC);
            }
            match parser.integer()? {
                DYNAMIC => parser.error_at(start, "this stride or offset is out of range"),
                value => Ok(value),
            }
        };
        self.expect(b'<')?;
        self.expect(b'[')?;
        let strides = self.list_until(b']', extent)?.into();
        let mut offset = 0;
        if self.eat(b',') {
            self.expect_token("offset")?;
            self.expect(b':')?;
            offset = extent(self)?;
        }
        self.expect(b'>')?;
        Ok(Data::Strided { offset, strides })
    }

    pub(super) fn distinct_base(&self) -> u64 {
        *self.file.lock().distinct_ids.get_or_insert_with(fresh_distinct_ids)
    }

    fn distinct(&mut self, start: usize) -> Parsed<Attr> {
        self.expect(b'[')?;
        let number = self.small_count("a distinct id of at most 32 bits")?;
        self.expect(b']')?;
        self.expect(b'<')?;
        let value = if self.peek() == b'>' { Attr::UNIT } else { self.attribute()? };
        self.expect(b'>')?;
        let id = self.distinct_base() | u64::from(number);
        let attr = self.build(start, Data::Distinct { id, value })?;
        if *self.file.lock().distincts.entry(number).or_insert(attr) != attr {
            return self.error_at(start, format!("distinct[{number}] holds another attribute elsewhere"));
        }
        Ok(attr)
    }
}
