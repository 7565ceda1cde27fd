//! Builtin types.

use super::{Parsed, Parser};
use crate::{Attr, DYNAMIC, Data, FloatKind, Sign};

/// The sign and the digits of a word such as `ui8`.
fn integer_type_parts(word: &str) -> Option<(Sign, &str)> {
    let (prefix, digits) = word.split_once('i')?;
    let sign = match prefix {
        "" => Sign::Signless,
        "s" => Sign::Signed,
        "u" => Sign::Unsigned,
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((sign, digits))
}

impl Parser<'_> {
    /// Whether a type starts here.
    pub fn at_type(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), b'(' | b'!')
            || matches!(word, "index" | "none" | "tensor" | "vector" | "memref" | "complex" | "tuple")
            || integer_type_parts(word).is_some()
            || FloatKind::from_name(word).is_some()
    }

    #[inline]
    pub fn ty(&mut self) -> Parsed<Attr> {
        let word = self.peek_word();
        let ty = match word.as_bytes() {
            b"i32" => Attr::I32,
            b"f32" => Attr::F32,
            b"i64" => Attr::I64,
            b"index" => Attr::INDEX,
            b"i1" => Attr::I1,
            b"f64" => Attr::F64,
            b"i8" => Attr::I8,
            b"i16" => Attr::I16,
            b"f16" => Attr::F16,
            b"bf16" => Attr::BF16,
            _ => return self.uncommon_type(word),
        };
        self.advance(word.len());
        Ok(ty)
    }

    fn uncommon_type(&mut self, word: &str) -> Parsed<Attr> {
        let start = self.pos;
        let data = match (word, self.peek()) {
            ("tensor" | "vector" | "memref" | "complex" | "tuple", _) => {
                return self.remembered(*b"<>", 1, |parser| parser.bracketed_type(word));
            }
            (_, b'!') if self.byte_at(start + 1 + self.suffix_at(start).len()) == b'<' => {
                return self.remembered(*b"<>", 1, Self::dialect_or_alias);
            }
            (_, b'!') => return self.nested(Self::dialect_or_alias),
            (_, b'(') => return self.nested(Self::function_type),
            ("none", _) => Data::NoneType,
            _ => match (integer_type_parts(word), FloatKind::from_name(word)) {
                (Some((sign, digits)), _) => Data::IntType { width: digits.parse().unwrap_or(u32::MAX), sign },
                (_, Some(kind)) => Data::FloatType(kind),
                _ => return self.error("expected a type"),
            },
        };
        self.advance(word.len());
        self.build(start, data)
    }

    fn function_type(&mut self) -> Parsed<Attr> {
        let start = self.pos;
        self.expect(b'(')?;
        let inputs = self.list_until(b')', Self::ty)?;
        self.expect_token("->")?;
        let results = if self.eat(b'(') { self.list_until(b')', Self::ty)? } else { vec![self.ty()?] };
        self.build(start, Data::FunctionType { inputs: inputs.into(), results: results.into() })
    }

    fn bracketed_type(&mut self, keyword: &str) -> Parsed<Attr> {
        let start = self.pos;
        self.advance(keyword.len());
        self.expect(b'<')?;
        let data = match keyword {
            "tuple" => {
                let items = self.list_until(b'>', Self::ty)?;
                return self.build(start, Data::TupleType(items.into()));
            }
            "complex" => Data::ComplexType(self.ty()?),
            "vector" => self.vector_body()?,
            "memref" => self.memref_body()?,
            _ => Data::TensorType {
                shape: self.shape()?,
                element: self.ty()?,
                encoding: if self.eat(b',') { self.attribute()? } else { Attr::NONE },
            },
        };
        self.expect(b'>')?;
        self.build(start, data)
    }

    /// Always decimal: `0x4` is two dimensions.
    fn dimension(&mut self) -> Parsed<i64> {
        let digits = self.run(self.pos, |byte| byte.is_ascii_digit());
        let Ok(size) = digits.parse() else { return self.error("invalid dimension") };
        self.advance(digits.len());
        Ok(size)
    }

    /// `2x?x`, or `*x` for no rank.
    fn shape(&mut self) -> Parsed<Option<Box<[i64]>>> {
        if self.eat(b'*') {
            self.expect(b'x')?;
            return Ok(None);
        }
        let mut shape = Vec::new();
        while matches!(self.peek(), b'0'..=b'9' | b'?') {
            shape.push(if self.eat(b'?') { DYNAMIC } else { self.dimension()? });
            self.expect(b'x')?;
        }
        Ok(Some(shape.into()))
    }

    fn vector_body(&mut self) -> Parsed<Data> {
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while matches!(self.peek(), b'0'..=b'9' | b'[') {
            let is_scalable = self.eat(b'[');
            shape.push(self.dimension()?);
            scalable.push(is_scalable);
            if is_scalable {
                self.expect(b']')?;
            }
            self.expect(b'x')?;
        }
        Ok(Data::VectorType { shape: shape.into(), scalable: scalable.into(), element: self.ty()? })
    }

    fn memref_body(&mut self) -> Parsed<Data> {
        let (shape, element) = (self.shape()?, self.ty()?);
        let (mut layout, mut space) = (Attr::NONE, Attr::NONE);
        if self.eat(b',') {
            let first = self.attribute()?;
            if self.eat(b',') {
                (layout, space) = (first, self.attribute()?);
            } else if matches!(first.data(), Data::AffineMap { .. } | Data::Strided { .. }) {
                layout = first;
            } else {
                space = first;
            }
        }
        Ok(Data::MemRefType { shape, element, layout, space })
    }
}
