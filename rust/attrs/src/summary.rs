//! Facts about a whole attribute tree, worked out once when it is interned so that no query has to walk it.

use crate::{Attr, Data, affine};
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub depth: u32,
    pub needs_prelude: bool,
    /// False if it certainly names no symbol.
    pub has_symbols: bool,
    /// For a string: what its bytes are, so that no use of it has to scan them.
    pub is_utf8: bool,
    pub is_ascii: bool,
    /// A rough size of the text, with shared parts counted each time they occur.
    pub weight: u64,
    /// For an affine expression: one past the highest dimension and symbol it uses.
    pub dims: u32,
    pub symbols: u32,
    /// For an affine expression: a number that divides all its values, or 0 if it is always 0.
    pub divisor: u64,
}

impl Summary {
    pub fn leaf(depth: u32) -> Summary {
        Summary {
            depth,
            needs_prelude: false,
            has_symbols: false,
            is_utf8: false,
            is_ascii: false,
            weight: 4,
            dims: 0,
            symbols: 0,
            divisor: 1,
        }
    }

    pub fn of(data: &Data) -> Summary {
        let mut summary = Summary::leaf(1);
        summary.weight += heap_bytes(data) as u64;
        data.children(|child| {
            let child = child.summary();
            summary.depth = summary.depth.max(child.depth + 1);
            summary.needs_prelude |= child.needs_prelude;
            summary.has_symbols |= child.has_symbols;
            summary.weight = summary.weight.saturating_add(child.weight);
            summary.dims = summary.dims.max(child.dims);
            summary.symbols = summary.symbols.max(child.symbols);
        });
        summary.has_symbols |= match data {
            Data::Opaque { text, .. } => text.contains('@'),
            _ => matches!(data, Data::Symbol(_)),
        };
        match *data {
            Data::AffineMap { .. }
            | Data::AffineSet { .. }
            | Data::DenseResource { .. }
            | Data::Distinct { .. }
            | Data::Opaque { distinct_base: 1.., .. } => {
                summary.needs_prelude = true;
                ANY_NEEDS_PRELUDE.store(true, Ordering::Relaxed);
            }
            Data::Str { ref bytes, .. } => {
                summary.is_ascii = bytes.is_ascii();
                summary.is_utf8 = summary.is_ascii || str::from_utf8(bytes).is_ok();
            }
            Data::AffineDim(position) => summary.dims = position.saturating_add(1),
            Data::AffineSymbol(position) => summary.symbols = position.saturating_add(1),
            Data::AffineConstant(value) => summary.divisor = value.unsigned_abs(),
            Data::AffineBinary { op, lhs, rhs } => summary.divisor = affine::known_divisor(op, lhs, rhs),
            _ => {}
        }
        summary
    }
}

/// The bytes that `data` holds outside itself, children apart.
pub(crate) fn heap_bytes(data: &Data) -> usize {
    match data {
        Data::TupleType(items)
        | Data::Array(items)
        | Data::Symbol(items)
        | Data::DenseStrings { values: items, .. }
        | Data::AffineMap { results: items, .. }
        | Data::FusedLoc { parts: items, .. }
        | Data::Dialect { parameters: items, .. } => size_of_val(&**items),
        Data::FunctionType { inputs, results } => size_of_val(&**inputs) + size_of_val(&**results),
        Data::VectorType { shape: numbers, .. }
        | Data::TensorType { shape: Some(numbers), .. }
        | Data::MemRefType { shape: Some(numbers), .. }
        | Data::DenseArray { values: numbers, .. }
        | Data::Strided { strides: numbers, .. } => size_of_val(&**numbers),
        Data::BigInt { value, .. } => value.bits() as usize / 8,
        Data::Str { bytes, .. } => bytes.len(),
        Data::Dict(entries) => size_of_val(&**entries),
        Data::Dense { data, .. } => data.len(),
        Data::AffineSet { constraints, .. } => size_of_val(&**constraints),
        Data::Opaque { text, .. } => text.len(),
        _ => 0,
    }
}

impl Data {
    /// Visits the types and attributes directly inside, leaving out absent ones.
    pub fn children(&self, mut visit: impl FnMut(Attr)) {
        let mut each = |attrs: &[Attr]| attrs.iter().filter(|attr| attr.is_some()).for_each(|&attr| visit(attr));
        match self {
            Data::IntType { .. }
            | Data::IndexType
            | Data::FloatType(_)
            | Data::NoneType
            | Data::Unit
            | Data::Strided { .. }
            | Data::AffineDim(_)
            | Data::AffineSymbol(_)
            | Data::AffineConstant(_)
            | Data::UnknownLoc => {}
            Data::ComplexType(only)
            | Data::VectorType { element: only, .. }
            | Data::Int { ty: only, .. }
            | Data::BigInt { ty: only, .. }
            | Data::Float { ty: only, .. }
            | Data::Str { ty: only, .. }
            | Data::DenseArray { element: only, .. }
            | Data::Dense { ty: only, .. }
            | Data::DenseResource { ty: only, .. }
            | Data::Distinct { value: only, .. }
            | Data::FileLoc { file: only, .. }
            | Data::Opaque { ty: only, .. } => each(&[*only]),
            Data::TensorType { element: first, encoding: second, .. }
            | Data::AffineBinary { lhs: first, rhs: second, .. }
            | Data::NameLoc { name: first, child: second }
            | Data::CallSiteLoc { callee: first, caller: second } => each(&[*first, *second]),
            Data::MemRefType { element, layout, space, .. } => each(&[*element, *layout, *space]),
            Data::Sparse { ty, indices, values } => each(&[*ty, *indices, *values]),
            Data::TupleType(items)
            | Data::Array(items)
            | Data::Symbol(items)
            | Data::AffineMap { results: items, .. }
            | Data::Dialect { parameters: items, .. } => each(items),
            Data::FunctionType { inputs, results } => {
                each(inputs);
                each(results);
            }
            Data::DenseStrings { ty: first, values: rest } | Data::FusedLoc { metadata: first, parts: rest } => {
                each(&[*first]);
                each(rest);
            }
            Data::Dict(entries) => entries.iter().for_each(|&(name, value)| each(&[name, value])),
            Data::AffineSet { constraints, .. } => constraints.iter().for_each(|&(expr, _)| each(&[expr])),
        }
    }
}

impl Attr {
    /// A rough size of its text, with shared parts counted each time they occur.
    pub fn weight(self) -> u64 {
        self.summary().weight
    }

    /// Visits the types and attributes directly inside, leaving out absent ones.
    pub fn children(self, visit: impl FnMut(Attr)) {
        self.data().children(visit);
    }

    /// 1 for an attribute with no children.
    #[inline]
    pub fn depth(self) -> usize {
        self.summary().depth as usize
    }

    /// Whether it contains an affine map, an affine set, a resource or a distinct attribute.
    #[inline]
    pub fn needs_prelude(self) -> bool {
        self.summary().needs_prelude
    }
}

static ANY_NEEDS_PRELUDE: AtomicBool = AtomicBool::new(false);

/// False as long as no attribute has `needs_prelude`.
pub fn any_needs_prelude() -> bool {
    ANY_NEEDS_PRELUDE.load(Ordering::Relaxed)
}
