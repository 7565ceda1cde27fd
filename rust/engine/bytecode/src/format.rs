//! The numbers that the format assigns.

/// The version that is written, and the newest that is read.
pub const VERSION: u64 = 6;
/// The newest version of the `builtin` dialect that is read. MLIR 22 has none, so it marks the later releases.
pub const BUILTIN_VERSION: u64 = 1;
pub const PADDING: u8 = 0xCB;
/// Set in a section's id if an alignment follows its length.
pub const ALIGNED: u8 = 0x80;

/// The first version with each feature.
pub mod since {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const NESTED_SECTIONS: u64 = 2;
    pub const USE_LIST_ORDERS: u64 = 3;
    pub const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub const OP_NAME_COUNT: u64 = 4;
    pub const PROPERTIES: u64 = 5;
    pub const INLINE_SEGMENTS: u64 = 6;
}

pub mod section {
    pub const STRINGS: u8 = 0;
    pub const DIALECTS: u8 = 1;
    pub const ATTRIBUTES: u8 = 2;
    pub const ATTRIBUTE_SIZES: u8 = 3;
    pub const OPS: u8 = 4;
    pub const RESOURCES: u8 = 5;
    pub const RESOURCE_SIZES: u8 = 6;
    pub const DIALECT_VERSION: u8 = 7;
    pub const PROPERTIES: u8 = 8;
    pub const COUNT: usize = 9;
}

/// The bits that say which parts an op has.
pub mod has {
    pub const ATTRIBUTES: u8 = 1;
    pub const RESULTS: u8 = 2;
    pub const OPERANDS: u8 = 4;
    pub const SUCCESSORS: u8 = 8;
    pub const REGIONS: u8 = 16;
    pub const USE_LIST_ORDERS: u8 = 32;
    pub const PROPERTIES: u8 = 64;
    pub const UNASSIGNED: u8 = 128;
}

pub mod resource {
    pub const BLOB: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const STRING: u8 = 2;
}

/// The builtin attributes.
pub mod attribute {
    pub const ARRAY: u64 = 0;
    pub const DICTIONARY: u64 = 1;
    pub const STRING: u64 = 2;
    pub const TYPED_STRING: u64 = 3;
    pub const FLAT_SYMBOL: u64 = 4;
    pub const SYMBOL: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const UNIT: u64 = 7;
    pub const INTEGER: u64 = 8;
    pub const FLOAT: u64 = 9;
    pub const CALL_SITE: u64 = 10;
    pub const FILE_POSITION: u64 = 11;
    pub const FUSED: u64 = 12;
    pub const FUSED_WITH_METADATA: u64 = 13;
    pub const NAME_LOCATION: u64 = 14;
    pub const UNKNOWN_LOCATION: u64 = 15;
    pub const DENSE_RESOURCE: u64 = 16;
    pub const DENSE_ARRAY: u64 = 17;
    pub const DENSE: u64 = 18;
    pub const DENSE_STRINGS: u64 = 19;
    pub const SPARSE: u64 = 20;
    pub const DISTINCT: u64 = 21;
    pub const FILE_RANGE: u64 = 22;
    pub const AFFINE_MAP: u64 = 23;
    pub const AFFINE_SET: u64 = 24;
    pub const STRIDED: u64 = 25;
}

/// The two low bits of a map's number of dimensions. The fourth value stands for any other map.
pub mod affine_map {
    pub const IDENTITY: u32 = 0;
    pub const PERMUTATION: u32 = 1;
    pub const PROJECTED_PERMUTATION: u32 = 2;
}

pub mod affine_expr {
    pub const DIM: u64 = 0;
    pub const SYMBOL: u64 = 1;
    pub const CONSTANT: u64 = 2;
    pub const ADD: u64 = 3;
    pub const MUL: u64 = 4;
    pub const MOD: u64 = 5;
    pub const FLOOR_DIV: u64 = 6;
    pub const CEIL_DIV: u64 = 7;
}

/// The builtin types.
pub mod ty {
    use rewright_attrs::FloatKind::{self, *};

    pub const INTEGER: u64 = 0;
    pub const INDEX: u64 = 1;
    pub const FUNCTION: u64 = 2;
    pub const COMPLEX: u64 = 9;
    pub const MEMREF: u64 = 10;
    pub const MEMREF_IN_SPACE: u64 = 11;
    pub const NONE: u64 = 12;
    pub const TENSOR: u64 = 13;
    pub const ENCODED_TENSOR: u64 = 14;
    pub const TUPLE: u64 = 15;
    pub const UNRANKED_MEMREF: u64 = 16;
    pub const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
    pub const UNRANKED_TENSOR: u64 = 18;
    pub const VECTOR: u64 = 19;
    pub const SCALABLE_VECTOR: u64 = 20;

    #[rustfmt::skip]
    pub const FLOATS: [(u64, FloatKind); 18] = [
        (3, BF16), (4, F16), (5, F32), (6, F64), (7, F80), (8, F128), (21, TF32), (22, F8E5M2), (23, F8E4M3),
        (24, F8E4M3FN), (25, F8E5M2FNUZ), (26, F8E4M3FNUZ), (27, F8E4M3B11FNUZ), (28, F8E3M4), (29, F4E2M1FN),
        (30, F6E2M3FN), (31, F6E3M2FN), (32, F8E8M0FNU),
    ];
}
