//! Shorthands that intern common types and attributes.

use crate::number::IntFormat;
use crate::{Attr, Data, Number};
use foldhash::HashSet;
use num_bigint::BigInt;

impl Attr {
    pub fn string(text: &str) -> Attr {
        Attr::byte_string(text.as_bytes())
    }

    pub fn byte_string(bytes: impl Into<Box<[u8]>>) -> Attr {
        Attr::new(Data::Str { bytes: bytes.into(), ty: Attr::NONE })
    }

    /// `value` wrapped to the integer or index type `ty`.
    pub fn int(ty: Attr, value: i64) -> Attr {
        Attr::wrapped(ty, IntFormat::of(ty).unwrap_or(IntFormat::I64).wrap(value))
    }

    /// `value` wrapped to the integer or index type `ty`.
    pub fn big_int(ty: Attr, value: &BigInt) -> Attr {
        Attr::wrapped(ty, IntFormat::of(ty).unwrap_or(IntFormat::I64).wrap_big(value))
    }

    /// The attribute for a number that is already a value of `ty`.
    pub(crate) fn wrapped(ty: Attr, number: Number) -> Attr {
        match number {
            Number::Int(value) => Attr::new(Data::Int { ty, value }),
            Number::Big(value) => Attr::new(Data::BigInt { ty, value }),
            Number::Float(value) => Attr::float(ty, value),
        }
    }

    /// `value` rounded to the float type `ty`, ties to even.
    pub fn float(ty: Attr, value: f64) -> Attr {
        let bits = ty.float_kind().map_or(value.to_bits().into(), |kind| kind.from_f64(value));
        Attr::new(Data::Float { ty, bits })
    }

    pub fn array(items: &[Attr]) -> Attr {
        Attr::new(Data::Array(items.into()))
    }

    /// Sorts the entries by name. Of entries that share a name, the last is kept.
    pub fn dict(mut entries: Vec<(Attr, Attr)>) -> Attr {
        if entries.is_empty() {
            return Attr::EMPTY_DICT;
        }
        entries.sort_by_key(|(name, _)| name.as_bytes());
        entries.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            if same {
                *earlier = *later;
            }
            same
        });
        Attr::new(Data::Dict(entries.into()))
    }

    /// Integers are wrapped to `element`; floats are given by their bits.
    pub fn dense_array(element: Attr, values: &[i64]) -> Attr {
        let values = match IntFormat::of(element) {
            Some(IntFormat { width: 1, .. }) => values.iter().map(|value| value & 1).collect(),
            Some(format) if format.width < 64 => values.iter().map(|&value| format.wrap_narrow(value)).collect(),
            _ => values.into(),
        };
        Attr::new(Data::DenseArray { element, values })
    }

    pub fn tensor_type(shape: &[i64], element: Attr) -> Attr {
        Attr::new(Data::TensorType { shape: Some(shape.into()), element, encoding: Attr::NONE })
    }

    /// Fuses locations, flattening parts that have the same metadata and dropping repeated and unknown ones.
    pub fn fused_location(locations: &[Attr], metadata: Attr) -> Attr {
        let mut seen = HashSet::default();
        let mut parts = Vec::new();
        for location in locations {
            let inner = match location.data() {
                Data::FusedLoc { parts, metadata: inner } if *inner == metadata => &parts[..],
                Data::UnknownLoc => &[],
                _ => std::slice::from_ref(location),
            };
            parts.extend(inner.iter().filter(|&&part| seen.insert(part)));
        }
        if parts.is_empty() {
            parts.push(Attr::UNKNOWN_LOC);
        }
        match parts[..] {
            [only] if metadata.is_none() => only,
            _ => Attr::new(Data::FusedLoc { parts: parts.into(), metadata }),
        }
    }

    /// The same vector, tensor or memref type with another element. Any other type gives `element` itself.
    pub fn with_element(self, element: Attr) -> Attr {
        match self.data() {
            Data::VectorType { element: old, .. }
            | Data::TensorType { element: old, .. }
            | Data::MemRefType { element: old, .. }
                if *old == element =>
            {
                self
            }
            Data::VectorType { shape, scalable, .. } => {
                Attr::new(Data::VectorType { shape: shape.clone(), scalable: scalable.clone(), element })
            }
            &Data::TensorType { ref shape, encoding, .. } => {
                Attr::new(Data::TensorType { shape: shape.clone(), element, encoding })
            }
            &Data::MemRefType { ref shape, layout, space, .. } => {
                Attr::new(Data::MemRefType { shape: shape.clone(), element, layout, space })
            }
            _ => element,
        }
    }
}
