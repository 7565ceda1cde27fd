//! `dense`, `sparse` and `array` constants.

use super::{Parsed, Parser};
use crate::check::{dense_array_element, static_type};
use crate::elements::{component, element_size};
use crate::hex::HexRun;
use crate::number::{IntFormat, push_bits};
use crate::{Attr, Blob, Data, Number, Sign};
use num_traits::ToPrimitive;

/// Elements that were skipped, since they cannot be read until their type has been.
enum Skipped {
    Nothing,
    Hex(HexRun),
    Text,
}

/// Elements as they were written.
#[derive(Default)]
struct Elements {
    /// The shape that the brackets show; None if there are none.
    shape: Option<Vec<i64>>,
    bytes: Vec<u8>,
    strings: Vec<Attr>,
}

impl Parser<'_> {
    /// What follows the keyword `dense`.
    pub(super) fn dense(&mut self, known: Attr) -> Parsed<Attr> {
        self.expect(b'<')?;
        let start = self.pos;
        let skipped = self.skip_elements()?;
        let ty = self.elements_type(known)?;
        match skipped {
            Skipped::Nothing if ty.written_count() == Some(0) => self.build_elements(start, ty, Elements::default()),
            Skipped::Nothing => self.error_at(start, format!("expected the elements of '{ty}'")),
            Skipped::Hex(run) if element_size(ty.element()).is_some() => self.hex_elements(start, ty, run),
            _ => self.detour(start, |parser| {
                let elements = parser.elements(ty.element())?;
                parser.expect(b'>')?;
                parser.build_elements(start, ty, elements)
            }),
        }
    }

    /// What follows the keyword `sparse`.
    pub(super) fn sparse(&mut self, known: Attr) -> Parsed<Data> {
        self.expect(b'<')?;
        let start = self.pos;
        let skipped = self.skip_elements()?;
        let ty = self.elements_type(known)?;
        let (element, rank) = (ty.element(), ty.shape().unwrap_or_default().len() as i64);
        if let Skipped::Nothing = skipped {
            let indices = self.build_elements(start, Attr::tensor_type(&[0, rank], Attr::I64), Elements::default())?;
            let values = self.build_elements(start, Attr::tensor_type(&[0], element), Elements::default())?;
            return Ok(Data::Sparse { ty, indices, values });
        }
        self.detour(start, |parser| {
            let indices = parser.elements(Attr::I64)?;
            let shape = indices.shape.clone().unwrap_or(vec![1, rank]);
            let indices = parser.build_elements(start, Attr::tensor_type(&shape, Attr::I64), indices)?;
            parser.expect(b',')?;
            let (start, values_type) = (parser.pos, Attr::tensor_type(&shape[..1], element));
            let values = match element_size(element).and_then(|_| parser.hex_string()) {
                Some(run) => parser.hex_elements(start, values_type, run)?,
                None => {
                    let values = parser.elements(element)?;
                    parser.build_elements(start, values_type, values)?
                }
            };
            parser.expect(b'>')?;
            Ok(Data::Sparse { ty, indices, values })
        })
    }

    /// What follows the keyword `array`.
    pub(super) fn dense_array(&mut self) -> Parsed<Data> {
        self.expect(b'<')?;
        let start = self.pos;
        let element = self.ty()?;
        self.located(start, dense_array_element(element))?;
        let mut values = Vec::new();
        let mut more = self.eat(b':');
        while more {
            values.push(self.dense_array_value(element)?);
            more = self.eat(b',');
        }
        self.expect(b'>')?;
        Ok(Data::DenseArray { element, values: values.into() })
    }

    fn dense_array_value(&mut self, element: Attr) -> Parsed<i64> {
        let start = self.pos;
        if element.width() == Some(1) {
            return self.boolean().map_or_else(|| self.error("expected 'true' or 'false'"), |value| Ok(value.into()));
        }
        let literal = self.literal()?;
        if let Some(kind) = element.float_kind() {
            return Ok(self.float_value(literal, kind)? as i64);
        }
        let format = IntFormat::of(element).unwrap_or(IntFormat::I64);
        match self.integer_value(literal, element, format)? {
            Number::Int(value) => Ok(value),
            Number::Big(value) if format.width == 64 && format.sign == Sign::Unsigned => {
                Ok(value.to_u64().unwrap_or_default() as i64)
            }
            _ => self.error_at(start, "dense array elements that do not fit 64 bits are not supported"),
        }
    }

    fn boolean(&mut self) -> Option<bool> {
        if self.eat_token("true") { Some(true) } else { self.eat_token("false").then_some(false) }
    }

    /// Consumes `"0x..."` if that comes next and holds whole bytes.
    pub(super) fn hex_string(&mut self) -> Option<HexRun> {
        if !self.rest().starts_with(b"\"0x") {
            return None;
        }
        let run = self.source.hex_run(self.pos + 3);
        if self.byte_at(run.digits.end) != b'"' || !run.digits.len().is_multiple_of(2) {
            return None;
        }
        self.pos = self.token_from(run.digits.end + 1);
        Some(run)
    }

    /// Moves past the closing `>`.
    fn skip_elements(&mut self) -> Parsed<Skipped> {
        let start = self.pos;
        if self.eat(b'>') {
            return Ok(Skipped::Nothing);
        }
        if let Some(run) = self.hex_string() {
            self.expect(b'>')?;
            return Ok(Skipped::Hex(run));
        }
        loop {
            let Some(length) = memchr::memchr3(b'>', b'"', b'/', self.rest()) else {
                return self.error_at(start, "these elements have no closing '>'");
            };
            self.pos += length;
            match self.peek() {
                b'"' => self.pos = self.string_end(self.pos)?,
                b'/' => self.pos = self.line_end(self.pos),
                _ => return self.expect(b'>').map(|()| Skipped::Text),
            }
        }
    }

    fn elements_type(&mut self, known: Attr) -> Parsed<Attr> {
        let start = self.pos;
        let ty = self.optional_type(known)?;
        if ty.is_none() {
            return self.error("expected ':' and the type of the elements");
        }
        self.located(start, static_type(ty))?;
        Ok(ty)
    }

    fn hex_elements(&mut self, start: usize, ty: Attr, run: HexRun) -> Parsed<Attr> {
        self.located(start, Attr::from_stored_elements(ty, Blob::from_hex(self.source, run)))
    }

    fn build_elements(&self, start: usize, ty: Attr, elements: Elements) -> Parsed<Attr> {
        let Elements { shape, bytes, strings } = elements;
        if let Some(shape) = shape.filter(|shape| Some(&shape[..]) != ty.shape()) {
            let shape = &shape[..shape.len().min(32)];
            return self.error_at(start, format!("the elements have shape {shape:?}, which does not match '{ty}'"));
        }
        let data = match element_size(ty.element()) {
            Some(size) => Data::Dense { ty, splat: bytes.len() == size, data: bytes.into() },
            None => Data::DenseStrings { ty, values: strings.into() },
        };
        self.build(start, data)
    }

    /// One element, or nested lists of them. It keeps its own stack, so any rank will do.
    fn elements(&mut self, element: Attr) -> Parsed<Elements> {
        const UNSEEN: i64 = -1;
        const RAGGED: &str = "these nested lists of elements differ in shape";
        let mut elements = Elements::default();
        if self.peek() != b'[' {
            self.element(element, &mut elements)?;
            return Ok(elements);
        }
        // The first descent fixes the rank, and the first list to close at each level fixes its size.
        let mut open_lengths: Vec<i64> = Vec::new();
        let mut shape = Vec::new();
        loop {
            while self.eat(b'[') {
                open_lengths.push(0);
            }
            if shape.is_empty() {
                shape = vec![UNSEEN; open_lengths.len()];
            }
            let mut level = open_lengths.len() - 1;
            if open_lengths.len() != shape.len() {
                return self.error(RAGGED);
            }
            if self.peek() != b']' || open_lengths[level] > 0 {
                self.element(element, &mut elements)?;
                open_lengths[level] += 1;
            }
            while self.peek() == b']' {
                if shape[level] != UNSEEN && shape[level] != open_lengths[level] {
                    return self.error(RAGGED);
                }
                shape[level] = open_lengths[level];
                self.advance(1);
                if level == 0 {
                    return Ok(Elements { shape: Some(shape), ..elements });
                }
                open_lengths.pop();
                level -= 1;
                open_lengths[level] += 1;
            }
            if !self.eat(b',') {
                return self.error("expected ',' or ']'");
            }
        }
    }

    fn element(&mut self, element: Attr, elements: &mut Elements) -> Parsed<()> {
        let part = component(element);
        let Some(width) = part.width() else {
            elements.strings.push(Attr::byte_string(self.borrowed_string()?));
            return Ok(());
        };
        if part == element {
            return self.stored_number(part, width, &mut elements.bytes);
        }
        self.expect(b'(')?;
        self.stored_number(part, width, &mut elements.bytes)?;
        self.expect(b',')?;
        self.stored_number(part, width, &mut elements.bytes)?;
        self.expect(b')')
    }

    fn stored_number(&mut self, ty: Attr, width: u32, out: &mut Vec<u8>) -> Parsed<()> {
        if self.peek() == b'"' {
            return self.error("expected a number, or one string of \"0x\" and two hex digits for each byte");
        }
        if width > 128 {
            self.expand(self.pos, u64::from(width) / 8)?;
        }
        if width == 1
            && let Some(value) = self.boolean()
        {
            out.push(value.into());
            return Ok(());
        }
        let literal = self.literal()?;
        match ty.float_kind() {
            Some(kind) => push_bits(out, width, &self.float_value(literal, kind)?.to_le_bytes(), false),
            None => _ = self.integer_value(literal, ty, IntFormat::of(ty).unwrap_or(IntFormat::I64))?.encode(ty, out),
        }
        Ok(())
    }
}
