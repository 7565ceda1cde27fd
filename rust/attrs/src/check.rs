//! What makes a type or attribute valid, and the one form in which each is stored.

use crate::elements::{dense, element_size};
use crate::number::IntFormat;
use crate::{Attr, DYNAMIC, Data, DialectDef, DialectSyntax, MAX_DEPTH, Number, Piece};

pub(crate) const MAX_INT_WIDTH: u32 = (1 << 24) - 1;

type Checked = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if $condition { Ok(()) } else { Err(format!($($message)+)) }
    };
}

pub(crate) fn too_deep() -> String {
    format!("nesting is deeper than {MAX_DEPTH} levels")
}

impl Attr {
    /// Checks `data`, brings it to its canonical form and interns it.
    pub fn checked(mut data: Data) -> Result<Attr, String> {
        check(&data)?;
        match &mut data {
            Data::MemRefType { layout, space, .. } => {
                if is_identity_map(*layout) {
                    *layout = Attr::NONE;
                }
                if matches!(space.data(), Data::Int { value: 0, .. }) {
                    *space = Attr::NONE;
                }
            }
            Data::Str { ty, .. } | Data::Opaque { ty, .. } if matches!(ty.data(), Data::NoneType) => *ty = Attr::NONE,
            Data::Int { ty, value } => return Ok(Attr::int(*ty, *value)),
            Data::BigInt { ty, value } => return Ok(Attr::big_int(*ty, value)),
            Data::Dict(entries) => return Ok(Attr::dict(std::mem::take(entries).into())),
            Data::DenseArray { element, values } => return Ok(Attr::dense_array(*element, values)),
            Data::Dense { ty, data, .. } => return Ok(dense(*ty, data.clone())),
            Data::DenseStrings { values, .. } if values.len() > 1 && values.iter().all(|&value| value == values[0]) => {
                *values = Box::new([values[0]]);
            }
            Data::AffineSet { constraints, .. } if constraints.is_empty() => {
                *constraints = Box::new([(Attr::new(Data::AffineConstant(0)), true)]);
            }
            Data::FileLoc { line, column, end, .. } if *end == Some((*line, *column)) => *end = None,
            Data::NameLoc { child, .. } if child.is_none() => *child = Attr::UNKNOWN_LOC,
            Data::FusedLoc { parts, metadata } => return Ok(Attr::fused_location(parts, *metadata)),
            Data::Dialect { def, parameters } if matches!(def.syntax, DialectSyntax::Enum { .. }) => {
                let cases: Vec<&str> = parameters.iter().filter_map(|case| case.as_str()).collect();
                return def.enum_attr(&cases).ok_or_else(|| format!("invalid cases for '{}'", def.name));
            }
            &mut Data::Dialect { def, .. } => return crate::dialect::finished(def, Attr::new(data)),
            _ => {}
        }
        Ok(Attr::new(data))
    }
}

fn is_identity_map(layout: Attr) -> bool {
    let Data::AffineMap { dims, results, .. } = layout.data() else { return false };
    *dims as usize == results.len() && results.iter().zip(0..).all(|(expr, i)| *expr.data() == Data::AffineDim(i))
}

/// Verifies `data`, taking its children to be valid.
pub fn check(data: &Data) -> Checked {
    let mut deepest = 0;
    data.children(|child| deepest = deepest.max(child.depth()));
    if deepest >= MAX_DEPTH {
        return Err(too_deep());
    }
    match data {
        Data::IndexType | Data::FloatType(_) | Data::NoneType | Data::Unit | Data::UnknownLoc => Ok(()),
        Data::Strided { .. } | Data::AffineDim(_) | Data::AffineSymbol(_) | Data::AffineConstant(_) => Ok(()),
        Data::IntType { width, .. } => {
            require!(*width <= MAX_INT_WIDTH, "an integer type has at most {MAX_INT_WIDTH} bits")
        }
        Data::ComplexType(element) => require!(
            matches!(element.data(), Data::IntType { .. } | Data::FloatType(_)),
            "invalid element type for complex: expected an integer or float type"
        ),
        Data::TupleType(items) => types(items),
        Data::FunctionType { inputs, results } => types(inputs).and(types(results)),
        Data::VectorType { shape, scalable, element } => {
            require!(shape.len() == scalable.len(), "a vector type needs one scalable flag for each dimension")?;
            require!(shape.iter().all(|&size| size > 0), "vector types must have positive constant sizes")?;
            require!(element.width().is_some() || is_dialect_type(*element), "invalid vector element type")
        }
        Data::TensorType { shape, element, encoding } => {
            dimensions(shape.as_deref())?;
            require!(shape.is_some() || encoding.is_none(), "an unranked tensor cannot have an encoding")?;
            let is_layout = matches!(encoding.data(), Data::Strided { .. } | Data::DenseArray { .. });
            require!(!is_layout, "a tensor's encoding cannot be a strided layout or a dense array")?;
            require!(is_tensor_element(*element), "invalid tensor element type")
        }
        Data::MemRefType { shape, element, layout, space } => memref(shape.as_deref(), *element, *layout, *space),
        Data::Int { ty, .. } | Data::BigInt { ty, .. } => {
            require!(IntFormat::of(*ty).is_some(), "an integer attribute needs an integer or index type")
        }
        Data::Float { ty, bits } => {
            let kind = ty.float_kind().ok_or("a float attribute needs a float type")?;
            require!(128 - bits.leading_zeros() <= kind.width(), "too many bits for '{ty}'")
        }
        Data::Str { ty, .. } | Data::Opaque { ty, .. } => require!(ty.is_none() || ty.is_type(), "expected a type"),
        Data::Array(items) => items.iter().try_for_each(|&item| attribute(item)),
        Data::Dict(entries) => dictionary(entries),
        Data::Symbol(names) => require!(!names.is_empty(), "a symbol reference needs a name").and(strings(names)),
        Data::DenseArray { element, .. } => dense_array_element(*element),
        Data::Dense { ty, splat, data } => {
            static_type(*ty)?;
            let size = element_size(ty.element()).ok_or_else(|| format!("'{ty}' does not hold numbers"))?;
            let count = if *splat { Some(1) } else { ty.written_count() };
            let fits = count.and_then(|count| count.checked_mul(size as u64)) == Some(data.len() as u64);
            require!(fits, "{} bytes of data do not fit '{ty}'", data.len())
        }
        Data::DenseStrings { ty, values } => {
            static_type(*ty).and(strings(values))?;
            require!(element_size(ty.element()).is_none(), "'{ty}' holds numbers, not strings")?;
            let fits = values.len() == 1 || ty.written_count() == Some(values.len() as u64);
            require!(fits, "{} strings do not fit '{ty}'", values.len())
        }
        Data::DenseResource { ty, .. } => require!(ty.element() != *ty, "dense_resource needs a shaped type"),
        Data::Sparse { ty, indices, values } => sparse(*ty, *indices, *values),
        Data::Distinct { value, .. } => attribute(*value),
        Data::AffineBinary { lhs, rhs, .. } => affine_exprs([*lhs, *rhs], u32::MAX, u32::MAX),
        Data::AffineMap { dims, symbols, results } => affine_exprs(results.iter().copied(), *dims, *symbols),
        Data::AffineSet { dims, symbols, constraints } => {
            affine_exprs(constraints.iter().map(|&(expr, _)| expr), *dims, *symbols)
        }
        Data::FileLoc { file, .. } => strings(&[*file]),
        Data::NameLoc { name, child } if child.is_none() => strings(&[*name]),
        Data::NameLoc { name, child } => strings(&[*name]).and(locations(&[*child])),
        Data::CallSiteLoc { callee, caller } => locations(&[*callee, *caller]),
        Data::FusedLoc { parts, .. } => locations(parts),
        Data::Dialect { def, parameters } => dialect_parameters(def, parameters),
    }
}

fn types(items: &[Attr]) -> Checked {
    require!(items.iter().all(|item| item.is_type()), "expected a type")
}

fn strings(items: &[Attr]) -> Checked {
    require!(items.iter().all(|item| item.as_bytes().is_some()), "expected a string")
}

fn locations(items: &[Attr]) -> Checked {
    require!(items.iter().all(|item| item.is_location()), "expected a location")
}

fn attribute(item: Attr) -> Checked {
    require!(item.is_some() && !item.is_affine_expr(), "expected an attribute")
}

fn dimensions(shape: Option<&[i64]>) -> Checked {
    require!(shape.unwrap_or_default().iter().all(|&size| size >= 0 || size == DYNAMIC), "a dimension is negative")
}

pub(crate) fn static_type(ty: Attr) -> Checked {
    require!(ty.static_shape().is_some(), "elements need a shaped type with a static shape, not '{ty}'")
}

/// Which interfaces a dialect's type or attribute implements is not known here, so it is accepted anywhere.
fn is_from_dialect(attr: Attr) -> bool {
    matches!(attr.data(), Data::Dialect { .. } | Data::Opaque { .. })
}

fn is_dialect_type(ty: Attr) -> bool {
    is_from_dialect(ty) && ty.is_type()
}

fn is_tensor_element(ty: Attr) -> bool {
    ty.width().is_some() || matches!(ty.data(), Data::ComplexType(_) | Data::VectorType { .. }) || is_dialect_type(ty)
}

fn memref(shape: Option<&[i64]>, element: Attr, layout: Attr, space: Attr) -> Checked {
    dimensions(shape)?;
    let is_element = is_tensor_element(element) || matches!(element.data(), Data::MemRefType { .. });
    require!(is_element, "invalid memref element type")?;
    if layout.is_some() {
        let rank = shape.ok_or("an unranked memref cannot have a layout")?.len();
        let layout_rank = match layout.data() {
            Data::AffineMap { dims, .. } => *dims as usize,
            Data::Strided { strides, .. } => strides.len(),
            _ if is_from_dialect(layout) && !layout.is_type() => rank,
            _ => return Err("a memref layout must be an affine map or strided".into()),
        };
        require!(layout_rank == rank, "the memref has rank {rank}, but its layout has rank {layout_rank}")?;
    }
    let is_builtin_space =
        matches!(space.data(), Data::Int { .. } | Data::BigInt { .. } | Data::Str { .. } | Data::Dict(_));
    require!(
        space.is_none() || is_builtin_space || (is_from_dialect(space) && !space.is_type()),
        "unsupported memory space"
    )
}

fn dictionary(entries: &[(Attr, Attr)]) -> Checked {
    for &(name, value) in entries {
        require!(name.as_bytes().is_some_and(|name| !name.is_empty()), "an attribute name must be a non-empty string")?;
        attribute(value)?;
    }
    let mut names: Vec<_> = entries.iter().map(|(name, _)| name.as_bytes().unwrap_or_default()).collect();
    names.sort_unstable();
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(format!("duplicate key '{}' in dictionary", String::from_utf8_lossy(pair[0]))),
        None => Ok(()),
    }
}

pub(crate) fn dense_array_element(element: Attr) -> Checked {
    match *element.data() {
        Data::IntType { width, .. } if width == 1 || width.is_multiple_of(8) => Ok(()),
        Data::FloatType(kind) if kind.width() > 64 => Err(format!("dense arrays of '{element}' are not supported")),
        Data::FloatType(kind) if kind.width().is_multiple_of(8) => Ok(()),
        _ => Err("a dense array holds i1, or integers or floats whose width is a multiple of 8".into()),
    }
}

fn sparse(ty: Attr, indices: Attr, values: Attr) -> Checked {
    static_type(ty)?;
    let shape = ty.shape().unwrap_or_default();
    let Data::Dense { splat, data, .. } = indices.data() else { return Err("sparse indices must be dense".into()) };
    let are_dense = matches!(values.data(), Data::Dense { .. } | Data::DenseStrings { .. });
    require!(are_dense && values.ty().element() == ty.element(), "sparse values must be dense elements of '{ty}'")?;
    let agree = match (indices.ty().shape(), values.ty().shape()) {
        (Some(&[count, rank]), Some(&[values])) => count == values && rank == shape.len() as i64,
        (Some(&[count]), Some(&[values])) => count == values && shape.len() == 1,
        _ => false,
    };
    require!(
        agree && indices.ty().element() == Attr::I64,
        "the shapes of sparse indices and values do not fit '{ty}'"
    )?;
    let stored = if *splat { shape.len() } else { data.len() / 8 };
    let inside = |(i, size): (usize, &i64)| match indices.number(i) {
        Some(Number::Int(index)) => (0..*size).contains(&index),
        _ => true,
    };
    require!(shape.iter().cycle().take(stored).enumerate().all(inside), "a sparse index lies outside '{ty}'")
}

fn affine_exprs(exprs: impl IntoIterator<Item = Attr>, dims: u32, symbols: u32) -> Checked {
    exprs.into_iter().try_for_each(|expr| {
        require!(expr.is_affine_expr(), "expected an affine expression")?;
        require!(expr.summary().dims <= dims, "an affine expression uses more than {dims} dimensions")?;
        require!(expr.summary().symbols <= symbols, "an affine expression uses more than {symbols} symbols")
    })
}

fn dialect_parameters(def: &DialectDef, parameters: &[Attr]) -> Checked {
    let name = &def.name;
    let pieces = match &def.syntax {
        DialectSyntax::Pieces(pieces) => pieces.iter().filter(|piece| !matches!(piece, Piece::Literal(_))),
        DialectSyntax::Enum { cases, flags, .. } => {
            let is_case = |attr: &Attr| cases.iter().any(|case| attr.as_str() == Some(case));
            let valid = parameters.iter().all(is_case) && (*flags || parameters.len() == 1);
            return require!(valid, "invalid cases for '{name}'");
        }
    };
    let expected = pieces.clone().count();
    require!(expected == parameters.len(), "'{name}' takes {expected} parameters, not {}", parameters.len())?;
    let is_integer = |attr: Attr| matches!(attr.data(), Data::Int { ty: Attr::I64, .. });
    let is_keyword = |attr: Attr| attr.as_bytes().is_some_and(crate::parse::is_bare_word);
    let is_list = |attr: Attr, of: &dyn Fn(Attr) -> bool| matches!(attr.data(), Data::Array(items) if items.iter().all(|&item| of(item)));
    pieces.zip(parameters).zip(1..).try_for_each(|((piece, &parameter), number)| {
        let (valid, wanted) = match piece {
            Piece::Type => (parameter.is_type(), "a type"),
            Piece::Integer => (is_integer(parameter), "an i64 integer"),
            Piece::Types => (is_list(parameter, &Attr::is_type), "an array of types"),
            Piece::Integers => (is_list(parameter, &is_integer), "an array of i64 integers"),
            Piece::Keyword => (is_keyword(parameter), "a keyword"),
            Piece::Text => (parameter.as_str().is_some(), "text"),
            Piece::Keywords => (is_list(parameter, &is_keyword), "an array of keywords"),
            Piece::Attribute | Piece::Literal(_) => (attribute(parameter).is_ok(), "an attribute"),
        };
        require!(valid, "parameter {number} of '{name}' must be {wanted}")
    })
}
