//! Reading and building dense constants. Splats are never expanded.

use crate::blob::ALIGNMENT_HEADER;
use crate::check::static_type;
use crate::number::{IntFormat, bits_of, byte_size, last_byte_mask};
use crate::{Attr, Blob, Data, Number};
use smallvec::{SmallVec, smallvec};

/// The type of the numbers in an element: its own, or that of a complex number's parts.
pub(crate) fn component(element: Attr) -> Attr {
    if let Data::ComplexType(part) = *element.data() { part } else { element }
}

/// The bytes that one stored element takes. None unless it is a real or complex number.
pub(crate) fn element_size(element: Attr) -> Option<usize> {
    let part = component(element);
    Some(byte_size(part.width()?) * if part == element { 1 } else { 2 })
}

/// Interns one element or all the elements of `ty` in canonical form: padding cleared, and a splat stored once.
pub(crate) fn dense(ty: Attr, mut data: Blob) -> Attr {
    let size = element_size(ty.element()).unwrap_or(1);
    let width = component(ty.element()).width().unwrap_or(8);
    if last_byte_mask(width) != 0xFF {
        let mut bytes = data.bytes().into_owned();
        bytes.iter_mut().skip(byte_size(width) - 1).step_by(byte_size(width)).for_each(|b| *b &= last_byte_mask(width));
        data = bytes.into();
    }
    if data.len() > size && data.repeats_every(size) {
        let mut first = vec![0; size];
        data.read(0, &mut first);
        data = first.into();
    }
    Attr::new(Data::Dense { ty, splat: data.len() == size, data })
}

/// Where the elements of a dense constant or resource lie.
struct Storage {
    blob: &'static Blob,
    start: usize,
    element: Attr,
    size: usize,
    splat: bool,
    /// None if it is past `u64`, which only a splat can be.
    count: Option<u64>,
}

impl Storage {
    fn of(attr: Attr) -> Option<Storage> {
        let (ty, blob, start, splat) = match attr.data() {
            Data::Dense { ty, splat, data } => (*ty, data, 0, *splat),
            Data::DenseResource { ty, resource } => (*ty, resource.data()?, ALIGNMENT_HEADER, false),
            _ => return None,
        };
        let (element, count) = (ty.element(), ty.written_count());
        let size = element_size(element)?;
        let stored = if splat { 1 } else { count? };
        let fits = stored.checked_mul(size as u64)? == blob.len().checked_sub(start)? as u64;
        fits.then_some(Storage { blob, start, element, size, splat, count })
    }

    fn read(&self, index: usize, out: &mut [u8]) -> Option<()> {
        if self.count.is_some_and(|count| index as u64 >= count) {
            return None;
        }
        self.blob.read(self.start + if self.splat { 0 } else { index * self.size }, out);
        Some(())
    }

    fn element_bytes(&self, index: usize) -> Option<SmallVec<[u8; 16]>> {
        let mut bytes = smallvec![0; self.size];
        self.read(index, &mut bytes)?;
        Some(bytes)
    }
}

fn scalar(ty: Attr, bytes: &[u8]) -> Option<Attr> {
    Some(match ty.float_kind() {
        Some(kind) => Attr::new(Data::Float { ty, bits: bits_of(bytes) & u128::MAX >> (128 - kind.width()) }),
        None => Attr::wrapped(ty, IntFormat::of(ty)?.decode(bytes)),
    })
}

impl Attr {
    /// The value of a scalar number, or of every element of a splat. None for a float that `f64` cannot hold.
    #[inline]
    pub fn splat(self) -> Option<Number> {
        match self.data() {
            Data::Int { value, .. } => Some(Number::Int(*value)),
            Data::BigInt { value, .. } => Some(Number::Big(value.clone())),
            Data::Float { ty, bits } => ty.float_kind()?.to_exact_f64(*bits).map(Number::Float),
            Data::Dense { ty, splat: true, data } => Number::decode(ty.element(), &data.bytes()),
            _ => None,
        }
    }

    /// One element of a dense constant or resource, in row-major order.
    pub fn number(self, index: usize) -> Option<Number> {
        let storage = Storage::of(self)?;
        Number::decode(storage.element, &storage.element_bytes(index)?)
    }

    /// A scalar attribute, or a splat if `ty` has a static shape. Integers wrap and floats round.
    pub fn from_number(ty: Attr, number: &Number) -> Option<Attr> {
        match (ty.data(), number) {
            (Data::IntType { .. } | Data::IndexType, Number::Int(value)) => Some(Attr::int(ty, *value)),
            (Data::IntType { .. } | Data::IndexType, Number::Big(value)) => Some(Attr::big_int(ty, value)),
            (Data::FloatType(_), _) => Some(Attr::new(Data::Float { ty, bits: number.float_bits(ty)? })),
            _ => {
                ty.static_shape()?;
                let mut bytes = Vec::new();
                number.encode(ty.element(), &mut bytes)?;
                Some(Attr::new(Data::Dense { ty, splat: true, data: bytes.into() }))
            }
        }
    }

    /// A dense constant of all its elements. A single number is taken as in `from_number`.
    pub fn from_numbers(ty: Attr, numbers: &[Number]) -> Option<Attr> {
        if let [only] = numbers {
            return Attr::from_number(ty, only);
        }
        let element = ty.element();
        if ty.written_count()? != numbers.len() as u64 {
            return None;
        }
        let mut bytes = Vec::with_capacity(numbers.len() * byte_size(element.width()?));
        numbers.iter().try_for_each(|number| number.encode(element, &mut bytes))?;
        Some(dense(ty, bytes.into()))
    }

    /// Copies the bits of the elements at `indices` into a dense constant of type `ty`, or of one element into a
    /// scalar. A single index makes a splat. The element types must be equally wide.
    pub fn gather(self, ty: Attr, indices: &[usize]) -> Option<Attr> {
        let storage = Storage::of(self)?;
        let element = ty.element();
        if element != storage.element && element.width()? != storage.element.width()? {
            return None;
        }
        if element == ty {
            let &[index] = indices else { return None };
            return scalar(ty, &storage.element_bytes(index)?);
        }
        ty.static_shape()?;
        if indices.len() != 1 && ty.written_count()? != indices.len() as u64 {
            return None;
        }
        let mut bytes = vec![0; indices.len() * storage.size];
        indices.iter().zip(bytes.chunks_mut(storage.size)).try_for_each(|(&index, out)| storage.read(index, out))?;
        Some(dense(ty, bytes.into()))
    }

    /// The same elements under a type with the same element. Only a splat may change its count.
    pub fn reshape(self, ty: Attr) -> Option<Attr> {
        ty.static_shape()?;
        let old = self.ty();
        let same_count = old.written_count().is_some() && old.written_count() == ty.written_count();
        if old.element() != ty.element() {
            return None;
        }
        Some(Attr::new(match self.data() {
            Data::Dense { splat, data, .. } if *splat || same_count => {
                Data::Dense { ty, splat: *splat, data: data.clone() }
            }
            Data::DenseStrings { values, .. } if values.len() == 1 || same_count => {
                Data::DenseStrings { ty, values: values.clone() }
            }
            Data::DenseResource { resource, .. } if same_count => {
                Data::DenseResource { ty, resource: resource.clone() }
            }
            _ => return None,
        }))
    }

    /// The bytes that the elements of a dense constant (one for a splat) or of a resource take. An i1 takes a byte.
    pub fn raw_len(self) -> Option<usize> {
        Storage::of(self).map(|storage| storage.blob.len() - storage.start)
    }

    /// Decodes the little-endian elements into a buffer of `raw_len` bytes.
    pub fn read_raw_bytes(self, bytes: &mut [u8]) {
        if let Some(Storage { blob, start, .. }) = Storage::of(self) {
            blob.read(start, bytes);
        }
    }

    /// From the bytes that MLIR keeps for the elements, in hexadecimal text and in bytecode.
    pub fn from_stored_elements(ty: Attr, mut data: Blob) -> Result<Attr, String> {
        if ty.element().width() == Some(1) {
            // MLIR 22 packs booleans eight to a byte, and later releases take a byte each. In both, one byte can be a
            // splat. A single 01 for up to eight booleans could be either, and is read as MLIR 22 does.
            data = match (&*data.bytes(), ty.written_count()) {
                (&[byte @ (0 | 0xFF)], _) => vec![byte & 1],
                (packed, Some(count)) if count.div_ceil(8) == packed.len() as u64 => {
                    (0..count as usize).map(|i| packed[i / 8] >> (i % 8) & 1).collect()
                }
                (&[1], _) => vec![1],
                (bytes, Some(count)) if count == bytes.len() as u64 => {
                    bytes.iter().map(|&byte| u8::from(byte != 0)).collect()
                }
                (packed, _) => {
                    return Err(format!("{} bytes of data do not fit '{ty}'", packed.len()));
                }
            }
            .into();
        }
        Attr::checked(Data::Dense { ty, splat: element_size(ty.element()) == Some(data.len()), data })
    }

    /// The inverse of `read_raw_bytes`: `bytes` holds all the elements, or one for a splat.
    pub fn from_raw_bytes(ty: Attr, bytes: Vec<u8>) -> Result<Attr, String> {
        static_type(ty)?;
        let splat = element_size(ty.element()) == Some(bytes.len());
        Attr::checked(Data::Dense { ty, splat, data: bytes.into() })
    }
}
