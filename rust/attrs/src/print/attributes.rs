//! The spelling of each kind of type and attribute.

use super::{Elide, Printer};
use crate::{Attr, Data, FloatKind, deep};
use num_bigint::BigInt;

/// Longer integers are printed in hex, since decimal conversion takes quadratic time.
const MAX_DECIMAL_BITS: u64 = 1 << 17;

impl Printer {
    pub(super) fn spell_here(&mut self, attr: Attr, elide: Elide) {
        let mut has_default_type = false;
        match attr.data() {
            Data::IntType { width, sign } => self.integer_type(*width, *sign),
            Data::IndexType => self.put("index"),
            Data::FloatType(kind) => self.put(kind.name()),
            Data::NoneType => self.put("none"),
            Data::ComplexType(element) => self.wrapped_types("complex<", &[*element]),
            Data::TupleType(items) => self.wrapped_types("tuple<", items),
            Data::FunctionType { inputs, results } => self.function_type(inputs, results),
            Data::VectorType { shape, scalable, element } => self.vector_type(shape, scalable, *element),
            Data::TensorType { shape, element, encoding } => {
                self.shaped_type("tensor<", shape.as_deref(), [*element, *encoding, Attr::NONE]);
            }
            Data::MemRefType { shape, element, layout, space } => {
                self.shaped_type("memref<", shape.as_deref(), [*element, *layout, *space]);
            }

            Data::Unit => self.put("unit"),
            Data::Int { ty: Attr::I1, value } => return self.boolean(*value != 0),
            Data::Int { ty, value } => {
                self.integer(*value);
                has_default_type = *ty == Attr::I64;
            }
            Data::BigInt { value, .. } => self.big_integer(value),
            Data::Float { ty, bits } => {
                let is_decimal = self.float(ty.float_kind().unwrap_or(FloatKind::F64), *bits);
                has_default_type = is_decimal && *ty == Attr::F64;
            }
            Data::Str { bytes, .. } => self.string(bytes),
            Data::Array(items) => {
                self.put("[");
                self.separated(items, |printer, &item| printer.eliding(item, Elide::IfDefault));
                self.put("]");
            }
            Data::Dict(entries) => self.entries(entries),
            Data::Symbol(names) => self.symbol(names),
            Data::DenseArray { element, values } => self.dense_array(*element, values),
            Data::Dense { .. } | Data::DenseStrings { .. } | Data::Sparse { .. } => self.elements_attribute(attr),
            Data::DenseResource { resource, .. } => self.dense_resource(resource),
            Data::Strided { offset, strides } => self.strided(*offset, strides),
            Data::Distinct { id, value } => self.distinct(*id, *value),

            Data::AffineDim(_) | Data::AffineSymbol(_) | Data::AffineConstant(_) | Data::AffineBinary { .. } => {
                self.affine_expr(attr);
            }
            Data::AffineMap { .. } | Data::AffineSet { .. } => self.map_or_alias(attr),

            Data::UnknownLoc
            | Data::FileLoc { .. }
            | Data::NameLoc { .. }
            | Data::CallSiteLoc { .. }
            | Data::FusedLoc { .. } => self.location(attr),

            Data::Dialect { def, .. } => self.dialect_attribute(def, attr),
            Data::Opaque { is_type, text, distinct_base, .. } => {
                self.put(if *is_type { "!" } else { "#" });
                self.opaque_text(text, *distinct_base);
            }
        }
        let is_elided = elide == Elide::Always || (elide == Elide::IfDefault && has_default_type);
        if attr.ty().is_some() && !is_elided {
            self.put(" : ");
            self.attribute(attr.ty());
        }
    }

    pub(super) fn boolean(&mut self, value: bool) {
        self.put(if value { "true" } else { "false" });
    }

    pub(super) fn big_integer(&mut self, value: &BigInt) {
        self.put(&if value.bits() <= MAX_DECIMAL_BITS { value.to_string() } else { format!("{value:#X}") });
    }

    fn symbol(&mut self, names: &[Attr]) {
        for (i, name) in names.iter().enumerate() {
            self.put(if i > 0 { "::" } else { "" });
            self.symbol_name(name.as_bytes().unwrap_or_default());
        }
    }

    /// `{a = 1 : i32, b}`.
    pub fn entries(&mut self, entries: &[(Attr, Attr)]) {
        self.put("{");
        self.separated(entries, |printer, &(name, value)| {
            printer.word_or_string(name.as_bytes().unwrap_or_default());
            if value != Attr::UNIT {
                printer.put(" = ");
                printer.attribute(value);
            }
        });
        self.put("}");
    }

    /// `loc(...)`, without aliases.
    pub fn location(&mut self, location: Attr) {
        self.put("loc(");
        self.location_body(location);
        self.put(")");
    }

    fn location_body(&mut self, location: Attr) {
        deep(|| match *location.data() {
            Data::FileLoc { file, line, column, end } => {
                self.string(file.as_bytes().unwrap_or_default());
                self.put(":");
                self.integer(line.into());
                self.put(":");
                self.integer(column.into());
                if let Some((end_line, end_column)) = end {
                    self.put(" to ");
                    if end_line != line {
                        self.integer(end_line.into());
                    }
                    self.put(":");
                    self.integer(end_column.into());
                }
            }
            Data::NameLoc { name, child } => {
                self.string(name.as_bytes().unwrap_or_default());
                if child.is_some() && child != Attr::UNKNOWN_LOC {
                    self.put("(");
                    self.location_body(child);
                    self.put(")");
                }
            }
            Data::CallSiteLoc { callee, caller } => {
                self.put("callsite(");
                self.location_body(callee);
                self.put(" at ");
                self.location_body(caller);
                self.put(")");
            }
            Data::FusedLoc { ref parts, metadata } => {
                self.put("fused");
                if metadata.is_some() {
                    self.put("<");
                    self.attribute(metadata);
                    self.put(">");
                }
                self.put("[");
                self.separated(parts.iter().copied(), Printer::location_body);
                self.put("]");
            }
            _ => self.put("unknown"),
        });
    }
}
