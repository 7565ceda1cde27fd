//! What an interned type or attribute holds. Types are attributes too.

use crate::{Attr, Blob, DialectDef, FloatKind, Resource};
use num_bigint::BigInt;

/// A dimension, offset or stride that is known only at run time.
pub const DYNAMIC: i64 = i64::MIN;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sign {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

/// Optional parts hold `Attr::NONE` when absent.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Data {
    IntType {
        width: u32,
        sign: Sign,
    },
    IndexType,
    FloatType(FloatKind),
    NoneType,
    ComplexType(Attr),
    TupleType(Box<[Attr]>),
    FunctionType {
        inputs: Box<[Attr]>,
        results: Box<[Attr]>,
    },
    /// `scalable` has one entry for each dimension.
    VectorType {
        shape: Box<[i64]>,
        scalable: Box<[bool]>,
        element: Attr,
    },
    TensorType {
        shape: Option<Box<[i64]>>,
        element: Attr,
        encoding: Attr,
    },
    MemRefType {
        shape: Option<Box<[i64]>>,
        element: Attr,
        layout: Attr,
        space: Attr,
    },

    Unit,
    /// The signed reading (so `true` is -1), or the unsigned one for an unsigned type.
    Int {
        ty: Attr,
        value: i64,
    },
    /// As `Int`, for a value that does not fit `i64`.
    BigInt {
        ty: Attr,
        value: BigInt,
    },
    Float {
        ty: Attr,
        bits: u128,
    },
    Str {
        bytes: Box<[u8]>,
        ty: Attr,
    },
    Array(Box<[Attr]>),
    /// Pairs of a `Str` and a value, sorted by name.
    Dict(Box<[(Attr, Attr)]>),
    /// The `Str` names of `@a::@b`.
    Symbol(Box<[Attr]>),
    /// `array<i64: 1, 2>`. Integers are sign-extended (`true` is 1); floats hold their bits.
    DenseArray {
        element: Attr,
        values: Box<[i64]>,
    },
    /// Little-endian elements of whole bytes each. Equal elements are always stored once, as a splat.
    Dense {
        ty: Attr,
        splat: bool,
        data: Blob,
    },
    /// `Str` elements; a single one is a splat.
    DenseStrings {
        ty: Attr,
        values: Box<[Attr]>,
    },
    DenseResource {
        ty: Attr,
        resource: Resource,
    },
    Sparse {
        ty: Attr,
        indices: Attr,
        values: Attr,
    },
    Strided {
        offset: i64,
        strides: Box<[i64]>,
    },
    Distinct {
        id: u64,
        value: Attr,
    },

    AffineDim(u32),
    AffineSymbol(u32),
    AffineConstant(i64),
    AffineBinary {
        op: AffineOp,
        lhs: Attr,
        rhs: Attr,
    },
    AffineMap {
        dims: u32,
        symbols: u32,
        results: Box<[Attr]>,
    },
    /// Each constraint is `expr == 0` where its flag is set, and `expr >= 0` otherwise.
    AffineSet {
        dims: u32,
        symbols: u32,
        constraints: Box<[(Attr, bool)]>,
    },

    UnknownLoc,
    /// `end` is the last line and column of a range.
    FileLoc {
        file: Attr,
        line: u32,
        column: u32,
        end: Option<(u32, u32)>,
    },
    NameLoc {
        name: Attr,
        child: Attr,
    },
    CallSiteLoc {
        callee: Attr,
        caller: Attr,
    },
    FusedLoc {
        parts: Box<[Attr]>,
        metadata: Attr,
    },

    /// A type or attribute that a dialect defines. An enum's parameters are the `Str`s of its cases that are set.
    Dialect {
        def: &'static DialectDef,
        parameters: Box<[Attr]>,
    },
    /// Of an unknown dialect: all that follows `!` or `#`, as written, with aliases expanded.
    Opaque {
        is_type: bool,
        text: Box<str>,
        /// What its file adds to the number of a `distinct[N]` to get the id, or 0 if the text has none.
        distinct_base: u64,
        ty: Attr,
    },
}
