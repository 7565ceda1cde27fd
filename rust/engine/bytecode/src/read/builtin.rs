//! The encodings of builtin types and attributes.

use super::cursor::{Cursor, little_endian};
use super::{AS_TEXT, Decoder};
use crate::format::{attribute, ty};
use num_bigint::{BigInt, BigUint};
use rewright_attrs::{Attr, Blob, Data, Sign};
use rewright_ir::{Res, invalid};

fn checked(c: &Cursor, data: Data) -> Res<Attr> {
    Attr::checked(data).or_else(|problem| c.damaged(problem))
}

fn shape(c: &mut Cursor) -> Res<Box<[i64]>> {
    c.list(Cursor::signed).map(Vec::into)
}

impl<'a> Decoder<'_, 'a> {
    fn types(&mut self, c: &mut Cursor) -> Res<Box<[Attr]>> {
        c.list(|c| self.ty(c)).map(Vec::into)
    }

    fn attribute_if(&mut self, is_there: bool, c: &mut Cursor) -> Res<Attr> {
        if is_there { self.attribute(c) } else { Ok(Attr::NONE) }
    }

    fn string(&mut self, c: &mut Cursor) -> Res<Box<[u8]>> {
        let bytes = self.tables.string(c)?;
        self.charge(bytes.len()).map(|()| bytes.into())
    }

    /// A string attribute that serves as a name, and so has no type.
    fn name(&mut self, c: &mut Cursor) -> Res<Attr> {
        let attr = self.attribute(c)?;
        if let Data::Str { ty: Attr::NONE, .. } = attr.data() { Ok(attr) } else { c.damaged("expected a name") }
    }

    pub fn builtin_type(&mut self, c: &mut Cursor<'a>) -> Res<Attr> {
        let data = match c.number()? {
            ty::INTEGER => {
                let packed = c.small()?;
                let sign = *c.lookup(&[Sign::Signless, Sign::Signed, Sign::Unsigned], (packed & 3).into(), "sign")?;
                Data::IntType { width: packed >> 2, sign }
            }
            ty::INDEX => Data::IndexType,
            ty::FUNCTION => Data::FunctionType { inputs: self.types(c)?, results: self.types(c)? },
            ty::COMPLEX => Data::ComplexType(self.ty(c)?),
            ty::NONE => Data::NoneType,
            ty::TUPLE => Data::TupleType(self.types(c)?),
            code @ (ty::MEMREF | ty::MEMREF_IN_SPACE) => {
                let space = self.attribute_if(code == ty::MEMREF_IN_SPACE, c)?;
                Data::MemRefType { space, shape: Some(shape(c)?), element: self.ty(c)?, layout: self.attribute(c)? }
            }
            code @ (ty::UNRANKED_MEMREF | ty::UNRANKED_MEMREF_IN_SPACE) => {
                let space = self.attribute_if(code == ty::UNRANKED_MEMREF_IN_SPACE, c)?;
                Data::MemRefType { space, shape: None, element: self.ty(c)?, layout: Attr::NONE }
            }
            code @ (ty::TENSOR | ty::ENCODED_TENSOR) => {
                let encoding = self.attribute_if(code == ty::ENCODED_TENSOR, c)?;
                Data::TensorType { encoding, shape: Some(shape(c)?), element: self.ty(c)? }
            }
            ty::UNRANKED_TENSOR => Data::TensorType { encoding: Attr::NONE, shape: None, element: self.ty(c)? },
            ty::VECTOR => {
                let shape = shape(c)?;
                Data::VectorType { scalable: vec![false; shape.len()].into(), shape, element: self.ty(c)? }
            }
            ty::SCALABLE_VECTOR => {
                Data::VectorType { scalable: c.list(Cursor::truth)?.into(), shape: shape(c)?, element: self.ty(c)? }
            }
            code => match ty::FLOATS.iter().find(|float| float.0 == code) {
                Some(&(_, kind)) => Data::FloatType(kind),
                None => return invalid(format!("builtin type {code} of the bytecode is not known; {AS_TEXT}")),
            },
        };
        checked(c, data)
    }

    pub fn builtin_attribute(&mut self, c: &mut Cursor<'a>) -> Res<Attr> {
        let data = match c.number()? {
            attribute::ARRAY => Data::Array(c.list(|c| self.attribute(c))?.into()),
            attribute::DICTIONARY => Data::Dict(c.list(|c| Ok((self.name(c)?, self.attribute(c)?)))?.into()),
            attribute::STRING => Data::Str { bytes: self.string(c)?, ty: Attr::NONE },
            attribute::TYPED_STRING => Data::Str { bytes: self.string(c)?, ty: self.ty(c)? },
            attribute::FLAT_SYMBOL => Data::Symbol([self.name(c)?].into()),
            attribute::SYMBOL => {
                let root = self.name(c)?;
                let nested = c.list(|c| match self.attribute(c)?.data() {
                    Data::Symbol(names) if names.len() == 1 => Ok(names[0]),
                    _ => c.damaged("expected a flat symbol"),
                })?;
                Data::Symbol([root].into_iter().chain(nested).collect())
            }
            attribute::TYPE => return self.ty(c),
            attribute::UNIT => Data::Unit,
            attribute::INTEGER => {
                let ty = self.ty(c)?;
                Data::BigInt { ty, value: BigInt::from(self.bits(c, ty)?) }
            }
            attribute::FLOAT => {
                let ty = self.ty(c)?;
                Data::Float { ty, bits: self.bits(c, ty)?.try_into().or_else(|_| c.damaged("a float is too wide"))? }
            }
            attribute::CALL_SITE => Data::CallSiteLoc { callee: self.location(c)?, caller: self.location(c)? },
            attribute::FILE_POSITION => {
                Data::FileLoc { file: self.name(c)?, line: c.small()?, column: c.small()?, end: None }
            }
            attribute::FILE_RANGE => {
                let file = self.name(c)?;
                let (line, column, end) = match c.list(Cursor::small)?[..] {
                    [] => (0, 0, None),
                    [line] => (line, 0, None),
                    [line, column] => (line, column, None),
                    [line, column, last] => (line, column, Some((line, last))),
                    [line, column, last_line, last] => (line, column, Some((last_line, last))),
                    _ => return c.damaged("a range has at most four numbers"),
                };
                Data::FileLoc { file, line, column, end }
            }
            code @ (attribute::FUSED | attribute::FUSED_WITH_METADATA) => {
                let parts = c.list(|c| self.location(c))?;
                // Fusing copies the parts of a fused part.
                for part in &parts {
                    if let Data::FusedLoc { parts, .. } = part.data() {
                        self.charge(size_of_val(&**parts))?;
                    }
                }
                let metadata = self.attribute_if(code == attribute::FUSED_WITH_METADATA, c)?;
                Data::FusedLoc { parts: parts.into(), metadata }
            }
            attribute::NAME_LOCATION => Data::NameLoc { name: self.name(c)?, child: self.location(c)? },
            attribute::UNKNOWN_LOCATION => Data::UnknownLoc,
            attribute::DENSE_RESOURCE => match (self.ty(c)?, c.entry(&self.resources, "resource")?) {
                (ty, Some(resource)) => Data::DenseResource { ty, resource: resource.clone() },
                _ => return c.damaged("expected a builtin resource"),
            },
            attribute::DENSE_ARRAY => self.dense_array(c)?,
            attribute::DENSE => {
                let (ty, data) = (self.ty(c)?, Blob::in_source(&self.machine.ir.source, &[], c.blob()?.range()));
                return Attr::from_stored_elements(ty, data).or_else(|problem| c.damaged(problem));
            }
            attribute::DENSE_STRINGS => {
                let (ty, is_splat) = (self.ty(c)?, c.number()? != 0);
                let count = if is_splat { 1 } else { ty.count().unwrap_or(u64::MAX) };
                let values = (0..count).map(|_| self.string(c).map(Attr::byte_string));
                Data::DenseStrings { ty, values: values.collect::<Res<_>>()? }
            }
            attribute::SPARSE => {
                let (ty, indices, values) = (self.ty(c)?, self.attribute(c)?, self.attribute(c)?);
                self.charge(indices.weight() as usize)?;
                Data::Sparse { ty, indices, values }
            }
            attribute::AFFINE_MAP => self.affine_map(c)?,
            attribute::AFFINE_SET => self.affine_set(c)?,
            attribute::STRIDED => Data::Strided { offset: c.signed()?, strides: shape(c)? },
            attribute::DISTINCT => {
                let value = self.attribute(c)?;
                self.distinct_ids += 1;
                Data::Distinct { id: self.distinct_ids, value }
            }
            code => return invalid(format!("builtin attribute {code} of the bytecode is not known; {AS_TEXT}")),
        };
        checked(c, data)
    }

    /// The bits of a number of this type.
    fn bits(&mut self, c: &mut Cursor, ty: Attr) -> Res<BigUint> {
        let Some(width) = ty.width() else { return c.damaged("expected the type of a number") };
        self.charge(width as usize / 8)?;
        let bits = match width {
            ..=8 => c.byte()?.into(),
            9..=64 => (c.signed()? as u64).into(),
            _ => BigUint::from_bytes_le(c.list(|c| c.signed().map(i64::to_le_bytes))?.as_flattened()),
        };
        if bits.bits() > width.into() { c.damaged(format_args!("a number does not fit '{ty}'")) } else { Ok(bits) }
    }

    fn dense_array(&mut self, c: &mut Cursor) -> Res<Data> {
        let (element, count, bytes) = (self.ty(c)?, c.number()?, c.blob()?.rest());
        let size = element.width().unwrap_or(0).div_ceil(8) as usize;
        if size > 8 {
            return invalid(format!("dense arrays of '{element}' cannot be read from bytecode; {AS_TEXT}"));
        } else if size == 0 || count.checked_mul(size as u64) != Some(bytes.len() as u64) {
            return c.damaged("the data of a dense array does not fit its size");
        }
        Ok(Data::DenseArray { element, values: bytes.chunks(size).map(|item| little_endian(item) as i64).collect() })
    }
}
