//! Questions that can be asked of any type or attribute.

use crate::{Attr, DYNAMIC, Data, FloatKind};

impl Attr {
    #[inline]
    pub fn as_bytes(self) -> Option<&'static [u8]> {
        if let Data::Str { bytes, .. } = self.data() { Some(bytes) } else { None }
    }

    /// The text of a string attribute, if it is UTF-8.
    #[inline]
    pub fn as_str(self) -> Option<&'static str> {
        let bytes = self.as_bytes().filter(|_| self.summary().is_utf8)?;
        // SAFETY: the bytes were checked when they were interned.
        Some(unsafe { str::from_utf8_unchecked(bytes) })
    }

    /// Whether this is a string with a byte for each character.
    #[inline]
    pub fn is_ascii(self) -> bool {
        self.summary().is_ascii
    }

    /// Empty unless this is a dictionary.
    #[inline]
    pub fn entries(self) -> &'static [(Attr, Attr)] {
        if let Data::Dict(entries) = self.data() { entries } else { &[] }
    }

    #[inline]
    pub fn is_type(self) -> bool {
        match self.data() {
            Data::IntType { .. }
            | Data::IndexType
            | Data::FloatType(_)
            | Data::NoneType
            | Data::ComplexType(_)
            | Data::TupleType(_)
            | Data::FunctionType { .. }
            | Data::VectorType { .. }
            | Data::TensorType { .. }
            | Data::MemRefType { .. } => true,
            Data::Dialect { def, .. } => def.is_type,
            Data::Opaque { is_type, .. } => *is_type,
            _ => false,
        }
    }

    pub fn is_location(self) -> bool {
        matches!(
            self.data(),
            Data::UnknownLoc
                | Data::FileLoc { .. }
                | Data::NameLoc { .. }
                | Data::CallSiteLoc { .. }
                | Data::FusedLoc { .. }
        )
    }

    pub fn is_affine_expr(self) -> bool {
        matches!(
            self.data(),
            Data::AffineDim(_) | Data::AffineSymbol(_) | Data::AffineConstant(_) | Data::AffineBinary { .. }
        )
    }

    /// The type of a typed attribute, else `NONE`.
    #[inline]
    pub fn ty(self) -> Attr {
        match *self.data() {
            Data::Int { ty, .. }
            | Data::BigInt { ty, .. }
            | Data::Float { ty, .. }
            | Data::Str { ty, .. }
            | Data::Dense { ty, .. }
            | Data::DenseStrings { ty, .. }
            | Data::DenseResource { ty, .. }
            | Data::Sparse { ty, .. }
            | Data::Opaque { ty, .. } => ty,
            _ => Attr::NONE,
        }
    }

    /// The element of a vector, tensor or memref type, else the type itself.
    #[inline]
    pub fn element(self) -> Attr {
        match *self.data() {
            Data::VectorType { element, .. } | Data::TensorType { element, .. } | Data::MemRefType { element, .. } => {
                element
            }
            _ => self,
        }
    }

    /// The dimensions of a ranked vector, tensor or memref type.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        match self.data() {
            Data::VectorType { shape, .. } => Some(shape),
            Data::TensorType { shape, .. } | Data::MemRefType { shape, .. } => shape.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn static_shape(self) -> Option<&'static [i64]> {
        self.shape().filter(|shape| !shape.contains(&DYNAMIC))
    }

    pub fn is_scalable(self) -> bool {
        matches!(self.data(), Data::VectorType { scalable, .. } if scalable.contains(&true))
    }

    /// The bits of an integer, float or index type.
    #[inline]
    pub fn width(self) -> Option<u32> {
        match *self.data() {
            Data::IntType { width, .. } => Some(width),
            Data::IndexType => Some(64),
            Data::FloatType(kind) => Some(kind.width()),
            _ => None,
        }
    }

    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        if let Data::FloatType(kind) = *self.data() { Some(kind) } else { None }
    }

    /// How many elements a shaped type has. None if that is dynamic, scalable or past `u64`.
    pub fn count(self) -> Option<u64> {
        self.written_count().filter(|_| !self.is_scalable())
    }

    /// How many elements a constant of this type lists: a scalable dimension counts at its least size.
    pub(crate) fn written_count(self) -> Option<u64> {
        let shape = self.static_shape()?;
        if shape.contains(&0) {
            return Some(0);
        }
        shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64))
    }
}
