//! Primitives that read and make attributes, types and affine expressions.

use crate::schema::attribute_from;
use crate::{Val, builtin};
use rewright_attrs::{
    AffineOp, Attr, DYNAMIC, Data, DialectDef, DialectSyntax, Parsed, Parser, Piece, Sign, Source, affine_binary,
};
use rewright_ir::{Res, usage};

/// More elements than this are read through numpy.
const MAX_ELEMENTS: u64 = 1 << 20;
/// A longer chain of calls is cut, so that its location stays within the limit on nesting.
const MAX_CALL_SITES: usize = 1000;

pub fn kind_of(attr: Attr) -> &'static str {
    match attr.data() {
        Data::IntType { .. } => "integer_type",
        Data::IndexType => "index_type",
        Data::FloatType(_) => "float_type",
        Data::NoneType => "none_type",
        Data::ComplexType(_) => "complex_type",
        Data::TupleType(_) => "tuple_type",
        Data::FunctionType { .. } => "function_type",
        Data::VectorType { .. } => "vector_type",
        Data::TensorType { .. } => "tensor_type",
        Data::MemRefType { .. } => "memref_type",
        Data::Unit => "unit",
        Data::Int { .. } | Data::BigInt { .. } => "integer",
        Data::Float { .. } => "float",
        Data::Str { .. } => "string",
        Data::Array(_) => "array",
        Data::Dict(_) => "dictionary",
        Data::Symbol(_) => "symbol",
        Data::DenseArray { .. } => "dense_array",
        Data::Dense { .. } => "dense",
        Data::DenseStrings { .. } => "dense_strings",
        Data::DenseResource { .. } => "dense_resource",
        Data::Sparse { .. } => "sparse",
        Data::Strided { .. } => "strided",
        Data::Distinct { .. } => "distinct",
        Data::AffineDim(_) => "dim",
        Data::AffineSymbol(_) => "symbol_ref",
        Data::AffineConstant(_) => "constant",
        Data::AffineBinary { op, .. } => ["add", "mul", "mod", "floordiv", "ceildiv"][*op as usize],
        Data::AffineMap { .. } => "affine_map",
        Data::AffineSet { .. } => "affine_set",
        Data::Dialect { .. } => "dialect",
        Data::Opaque { .. } => "opaque",
        _ => "location",
    }
}

fn all(attrs: &[Attr]) -> Val {
    Val::tuple(attrs.iter().copied())
}

pub fn content(attr: Attr) -> Val {
    let names = |names: &[Attr]| Val::tuple(names.iter().copied().map(Val::Str));
    match attr.data() {
        Data::Unit => true.into(),
        Data::Int { ty: Attr::I1, value } => (*value != 0).into(),
        Data::Int { .. } | Data::BigInt { .. } | Data::Float { .. } => attr.splat().into(),
        Data::Str { ty: Attr::NONE, .. } => Val::Str(attr),
        Data::Str { bytes, .. } => Val::Str(Attr::new(Data::Str { bytes: bytes.clone(), ty: Attr::NONE })),
        Data::Array(items) | Data::TupleType(items) => all(items),
        Data::Dict(entries) => {
            Val::mapping(builtin::DICT, entries.iter().map(|&(name, value)| (Val::Str(name), value.into())))
        }
        Data::Symbol(path) => names(path),
        Data::DenseArray { element, values } => Val::tuple(values.iter().map(|&value| match element.data() {
            Data::FloatType(kind) => {
                Val::Float(kind.to_f64(value as u64 as u128 & (u128::MAX >> (128 - kind.width()))))
            }
            _ if *element == Attr::I1 => Val::Bool(value != 0),
            _ => Val::Int(value),
        })),
        Data::AffineDim(position) | Data::AffineSymbol(position) => (*position).into(),
        Data::AffineConstant(value) => (*value).into(),
        Data::Dialect { def: DialectDef { syntax: DialectSyntax::Enum { .. }, .. }, parameters } => names(parameters),
        Data::Dialect { parameters, .. } => all(parameters),
        Data::Opaque { text, .. } => Val::from(&**text),
        _ => Val::None,
    }
}

fn parameter_kinds(def: &DialectDef) -> impl Iterator<Item = &Piece> {
    let pieces = if let DialectSyntax::Pieces(pieces) = &def.syntax { &pieces[..] } else { &[] };
    pieces.iter().filter(|piece| !matches!(piece, Piece::Literal(_)))
}

pub fn parameter(attr: Attr, index: usize) -> Res<Val> {
    let Data::Dialect { def, parameters } = attr.data() else { return usage("not a dialect's type or attribute") };
    let Some((kind, &parameter)) = parameter_kinds(def).zip(parameters).nth(index) else {
        return usage("no such parameter");
    };
    Ok(match (kind, parameter.data()) {
        (Piece::Type | Piece::Attribute, _) => parameter.into(),
        (Piece::Integers, Data::Array(items)) => Val::tuple(items.iter().map(|item| item.splat())),
        (Piece::Keywords, Data::Array(items)) => Val::tuple(items.iter().map(|&item| content(item))),
        _ => content(parameter),
    })
}

pub fn parameters_for(def: &DialectDef, arguments: &[Val]) -> Res<Box<[Attr]>> {
    if arguments.len() != parameter_kinds(def).count() {
        return usage(format!(
            "{} takes {} parameters, but got {}",
            def.name,
            parameter_kinds(def).count(),
            arguments.len()
        ));
    }
    let integer = |value: &Val| Ok(Attr::int(Attr::I64, value.int()?));
    let convert = |(kind, argument): (&Piece, &Val)| match kind {
        Piece::Type => argument.ty(),
        Piece::Integer => integer(argument),
        Piece::Keyword | Piece::Text => argument.string(),
        Piece::Keywords => Ok(Attr::new(Data::Array(argument.each(Val::string)?))),
        Piece::Types => Ok(Attr::new(Data::Array(argument.each(Val::ty)?))),
        Piece::Integers => Ok(Attr::new(Data::Array(argument.each(integer)?))),
        _ => attribute_from(argument),
    };
    parameter_kinds(def).zip(arguments).map(convert).collect()
}

pub fn dense_array(values: &Val, element: Attr) -> Res<Attr> {
    let stored = |value: &Val| match element.data() {
        Data::FloatType(kind) => Ok(kind.from_f64(value.float()?) as i64),
        _ if element == Attr::I1 => Ok(i64::from(value.truth()?)),
        _ => value.int(),
    };
    made(Data::DenseArray { element, values: values.each(stored)? })
}

fn made(data: Data) -> Res<Attr> {
    Attr::checked(data).or_else(usage)
}

fn parsed(text: &Val, read: fn(&mut Parser) -> Parsed<Attr>) -> Res<Attr> {
    let source = Source::new(String::new(), text.text()?, 1);
    let mut parser = Parser::new(&source);
    let attr =
        read(&mut parser).and_then(|attr| if parser.at_end() { Ok(attr) } else { parser.error("expected the end") });
    attr.or_else(|error| {
        usage(format!("cannot read {} at column {}: {}", text.string()?, error.offset + 1, error.message))
    })
}

fn sign(ty: &Val) -> Res<Option<Sign>> {
    Ok(if let Data::IntType { sign, .. } = ty.attr()?.data() { Some(*sign) } else { None })
}

fn scalable(ty: Attr) -> &'static [bool] {
    if let Data::VectorType { scalable, .. } = ty.data() { scalable } else { &[] }
}

fn is_static(ty: Attr) -> bool {
    ty.shape().is_some_and(|shape| !shape.contains(&DYNAMIC)) && !ty.is_scalable()
}

fn with_shape(ty: Attr, shape: Box<[i64]>) -> Res<Attr> {
    made(match ty.data().clone() {
        Data::VectorType { element, .. } => {
            Data::VectorType { scalable: vec![false; shape.len()].into(), shape, element }
        }
        Data::TensorType { element, encoding, .. } => Data::TensorType { shape: Some(shape), element, encoding },
        Data::MemRefType { element, space, .. } => {
            Data::MemRefType { shape: Some(shape), element, layout: Attr::NONE, space }
        }
        _ => return usage(format!("{ty} has no shape")),
    })
}

fn elements(attr: Attr) -> Option<Val> {
    let count = attr.ty().count().filter(|&count| count <= MAX_ELEMENTS)?;
    let numbers = (0..count as usize).map(|index| attr.number(index).map(Val::from));
    Some(Val::sequence(builtin::TUPLE, numbers.collect::<Option<_>>()?))
}

fn expr(value: &Val) -> Res<Attr> {
    match value {
        Val::Attr(attr) if builtin::class_of(*attr) == builtin::AFFINE_EXPR => Ok(*attr),
        Val::Int(value) => Ok(Attr::new(Data::AffineConstant(*value))),
        other => other.expected("an affine expression or an integer of at most 64 bits"),
    }
}

fn combined(op: AffineOp, lhs: &Val, rhs: &Val) -> Res<Attr> {
    let result = affine_binary(op, expr(lhs)?, expr(rhs)?);
    rewright_attrs::check(result.data()).or_else(usage).map(|()| result)
}

fn substitute(expression: Attr, dims: &[Attr], symbols: &[Attr]) -> Attr {
    match *expression.data() {
        Data::AffineDim(position) => dims.get(position as usize).copied().unwrap_or(expression),
        Data::AffineSymbol(position) => symbols.get(position as usize).copied().unwrap_or(expression),
        Data::AffineBinary { op, lhs, rhs } => {
            rewright_ir::deep(|| affine_binary(op, substitute(lhs, dims, symbols), substitute(rhs, dims, symbols)))
        }
        _ => expression,
    }
}

fn number(value: &Val, ty: Attr) -> Res<Attr> {
    Attr::from_number(ty, &value.number(ty)?).map_or_else(|| usage(format!("there are no constants of type {ty}")), Ok)
}

fn shape(dimensions: &Val) -> Res<Box<[i64]>> {
    dimensions.each(Val::int)
}

fn optional(attr: &Val) -> Res<Attr> {
    Ok(attr.optional(Val::attr)?.unwrap_or_default())
}

/// One part of an attribute that must be of a certain kind.
macro_rules! part {
    ($attr:ident, $pattern:pat => $part:expr) => {
        match $attr.attr()?.data() {
            $pattern => Val::from($part),
            _ => return usage(format!("{} has no such part", $attr.attr()?)),
        }
    };
}

primitives! { ALL, access: PURE;
    "Attribute.kind" (_, attr) => kind_of(attr.attr()?);
    "Attribute.type" (_, attr) => match attr.attr()?.data() {
        Data::DenseArray { element, .. } => *element,
        _ => attr.attr()?.ty(),
    };
    "Attribute.value" (_, attr) => content(attr.attr()?);
    "Attribute.splat" (_, attr) => attr.attr()?.splat();
    "Attribute.elements" (_, attr) => elements(attr.attr()?);
    "Attribute.gather" (_, attr, ty, indices) => {
        attr.attr()?.gather(ty.ty()?, &indices.each::<_, Vec<_>>(|index| Ok(index.int()? as usize))?)
    };
    "Attribute.reshape" (_, attr, ty) => attr.attr()?.reshape(ty.ty()?);

    "Type.is_integer" (_, ty) => sign(ty)?.is_some();
    "Type.is_signless" (_, ty) => sign(ty)? == Some(Sign::Signless);
    "Type.is_unsigned" (_, ty) => sign(ty)? == Some(Sign::Unsigned);
    "Type.is_index" (_, ty) => ty.attr()? == Attr::INDEX;
    "Type.is_float" (_, ty) => matches!(ty.attr()?.data(), Data::FloatType(_));
    "Type.is_tensor" (_, ty) => matches!(ty.attr()?.data(), Data::TensorType { .. });
    "Type.is_vector" (_, ty) => matches!(ty.attr()?.data(), Data::VectorType { .. });
    "Type.is_memref" (_, ty) => matches!(ty.attr()?.data(), Data::MemRefType { .. });
    "Type.is_shaped" (_, ty) => ty.attr()?.element() != ty.attr()?;
    "Type.is_ranked" (_, ty) => ty.attr()?.shape().is_some();
    "Type.is_static" (_, ty) => is_static(ty.attr()?);
    "Type.width" (_, ty) => ty.attr()?.element().width().unwrap_or(0);
    "Type.element" (_, ty) => ty.attr()?.element();
    "Type.shape" (_, ty) => Val::tuple(ty.attr()?.shape().unwrap_or_default().iter().copied());
    "Type.rank" (_, ty) => ty.attr()?.shape().map_or(0, <[i64]>::len);
    "Type.count" (_, ty) => match ty.attr()? {
        ty if ty.element() == ty => Val::Int(1),
        ty => Val::from(ty.shape().filter(|_| is_static(ty)).map(|shape| shape.iter().product::<num_bigint::BigInt>())),
    };
    "Type.scalable" (_, ty) => {
        let ty = ty.attr()?;
        Val::tuple((0..ty.shape().map_or(0, <[i64]>::len)).map(|axis| scalable(ty).get(axis) == Some(&true)))
    };
    "Type.encoding" (_, ty) => if let Data::TensorType { encoding, .. } = ty.attr()?.data() { *encoding } else { Attr::NONE };
    "Type.layout" (_, ty) => if let Data::MemRefType { layout, .. } = ty.attr()?.data() { *layout } else { Attr::NONE };
    "Type.memory_space" (_, ty) => if let Data::MemRefType { space, .. } = ty.attr()?.data() { *space } else { Attr::NONE };
    "Type.inputs" (_, ty) => part!(ty, Data::FunctionType { inputs, .. } => all(inputs));
    "Type.results" (_, ty) => part!(ty, Data::FunctionType { results, .. } => all(results));
    "Type.part" (_, ty) => part!(ty, Data::ComplexType(part) => *part);
    "Type.with_element" (m, ty, element) => m.made_once((0, ty.attr()?, element.attr()?.0.into()), || {
        let result = ty.attr()?.with_element(element.ty()?);
        rewright_attrs::check(result.data()).or_else(usage).map(|()| result)
    })?;
    "Type.with_shape" (_, ty, dimensions) => with_shape(ty.attr()?, shape(dimensions)?)?;
    "Strided.strides" (_, layout) => part!(layout, Data::Strided { strides, .. } => Val::tuple(strides.iter().copied()));
    "Strided.offset" (_, layout) => part!(layout, Data::Strided { offset, .. } => *offset);

    "parse_attribute" (_, text) => parsed(text, |parser| parser.attribute())?;
    "parse_type" (_, text) => parsed(text, |parser| parser.ty())?;
    "number" (m, value, ty) => match value {
        Val::Int(small) => m.made_once((1, ty.attr()?, *small), || number(value, ty.ty()?))?,
        _ => number(value, ty.ty()?)?,
    };
    "dense" (_, values, ty) => {
        let numbers: Vec<_> = values.each(|value| value.number(ty.ty()?))?;
        let complaint = || usage(format!("{} numbers cannot be a {}", numbers.len(), ty.ty()?));
        Attr::from_numbers(ty.ty()?, &numbers).map_or_else(complaint, Ok)?
    };
    "dense_array" (_, values, element) => dense_array(values, element.ty()?)?;
    "attribute" (_, value) => attribute_from(value)?;
    "symbol_ref" (_, names) => match names.truth()? {
        true => made(Data::Symbol(names.each(Val::string)?))?,
        false => return usage("a symbol needs a name"),
    };
    "call_site" (_, callee, caller) => match caller.attr()? {
        caller if caller.is_location() && caller.depth() >= MAX_CALL_SITES => caller,
        caller => made(Data::CallSiteLoc { callee: callee.attr()?, caller })?,
    };
    "strided" (_, strides, offset) => made(Data::Strided { strides: shape(strides)?, offset: offset.int()? })?;
    "integer_type" (m, width, signed) => {
        let sign = signed.optional(Val::truth)?.map_or(Sign::Signless, |signed| if signed { Sign::Signed } else { Sign::Unsigned });
        m.made_once((2 + sign as u8, Attr::NONE, width.int()?), || made(Data::IntType { width: width.natural()?, sign }))?
    };
    "tensor_type" (_, dimensions, element, encoding) => {
        made(Data::TensorType { shape: dimensions.optional(shape)?, element: element.ty()?, encoding: optional(encoding)? })?
    };
    "vector_type" (_, dimensions, element, scalable) => {
        let shape = shape(dimensions)?;
        let scalable = scalable.optional(|flags| flags.each(Val::truth))?.unwrap_or_else(|| vec![false; shape.len()]);
        if scalable.len() != shape.len() {
            return usage("`scalable` needs one entry for each dimension");
        }
        made(Data::VectorType { shape, scalable: scalable.into(), element: element.ty()? })?
    };
    "memref_type" (_, dimensions, element, layout, space) => {
        let (shape, element) = (dimensions.optional(shape)?, element.ty()?);
        made(Data::MemRefType { shape, element, layout: optional(layout)?, space: optional(space)? })?
    };
    "function_type" (_, inputs, results) => made(Data::FunctionType { inputs: inputs.each(Val::ty)?, results: results.each(Val::ty)? })?;

    "AffineExpr.lhs" (_, binary) => part!(binary, Data::AffineBinary { lhs, .. } => *lhs);
    "AffineExpr.rhs" (_, binary) => part!(binary, Data::AffineBinary { rhs, .. } => *rhs);
    "AffineExpr.__add__" (_, lhs, rhs) => combined(AffineOp::Add, lhs, rhs)?;
    "AffineExpr.__mul__" (_, lhs, rhs) => combined(AffineOp::Mul, lhs, rhs)?;
    "AffineExpr.__mod__" (_, lhs, rhs) => combined(AffineOp::Mod, lhs, rhs)?;
    "AffineExpr.__floordiv__" (_, lhs, rhs) => combined(AffineOp::FloorDiv, lhs, rhs)?;
    "AffineExpr.ceildiv" (_, lhs, rhs) => combined(AffineOp::CeilDiv, lhs, rhs)?;
    "AffineExpr.substitute" (_, whole, dims, symbols) => {
        substitute(expr(whole)?, &dims.each::<_, Vec<_>>(expr)?, &symbols.each::<_, Vec<_>>(expr)?)
    };
    "AffineMap.dims" (_, map) => part!(map, Data::AffineMap { dims, .. } => *dims);
    "AffineMap.symbols" (_, map) => part!(map, Data::AffineMap { symbols, .. } => *symbols);
    "AffineMap.results" (_, map) => part!(map, Data::AffineMap { results, .. } => all(results));
    "AffineSet.dims" (_, set) => part!(set, Data::AffineSet { dims, .. } => *dims);
    "AffineSet.symbols" (_, set) => part!(set, Data::AffineSet { symbols, .. } => *symbols);
    "AffineSet.constraints" (_, set) => part!(set, Data::AffineSet { constraints, .. } => {
        Val::tuple(constraints.iter().map(|&(expr, equal)| Val::tuple([Val::from(expr), equal.into()])))
    });
    "affine_dim" (_, position) => Attr::new(Data::AffineDim(position.natural()?));
    "affine_symbol" (_, position) => Attr::new(Data::AffineSymbol(position.natural()?));
    "affine_constant" (_, value) => Attr::new(Data::AffineConstant(value.int()?));
    "affine_map" (_, dims, symbols, results) => {
        made(Data::AffineMap { dims: dims.natural()?, symbols: symbols.natural()?, results: results.each(expr)? })?
    };
    "affine_set" (_, dims, symbols, constraints) => {
        let constraints = constraints.each(|pair| pair.parts().and_then(|[left, equal]| Ok((expr(&left)?, equal.truth()?))))?;
        made(Data::AffineSet { dims: dims.natural()?, symbols: symbols.natural()?, constraints })?
    };
}
