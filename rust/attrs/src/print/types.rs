//! The parts of builtin types.

use super::{Elide, Printer};
use crate::{Attr, DYNAMIC, Data, Sign};

impl Printer {
    /// `(a, b) -> c`.
    pub fn function_type(&mut self, inputs: &[Attr], results: &[Attr]) {
        self.put("(");
        self.list(inputs);
        self.put(") -> ");
        match results {
            [only] if !matches!(only.data(), Data::FunctionType { .. }) => self.attribute(*only),
            _ => {
                self.put("(");
                self.list(results);
                self.put(")");
            }
        }
    }

    pub(super) fn integer_type(&mut self, width: u32, sign: Sign) {
        self.put(match sign {
            Sign::Signless => "i",
            Sign::Signed => "si",
            Sign::Unsigned => "ui",
        });
        self.integer(width.into());
    }

    pub(super) fn wrapped_types(&mut self, opening: &str, items: &[Attr]) {
        self.put(opening);
        self.list(items);
        self.put(">");
    }

    pub(super) fn vector_type(&mut self, shape: &[i64], scalable: &[bool], element: Attr) {
        self.put("vector<");
        for (&size, &is_scalable) in shape.iter().zip(scalable) {
            self.put(if is_scalable { "[" } else { "" });
            self.integer(size);
            self.put(if is_scalable { "]x" } else { "x" });
        }
        self.attribute(element);
        self.put(">");
    }

    /// A tensor or memref type. `layout` is a tensor's encoding.
    pub(super) fn shaped_type(&mut self, opening: &str, shape: Option<&[i64]>, [element, layout, space]: [Attr; 3]) {
        self.put(opening);
        if shape.is_none() {
            self.put("*x");
        }
        for &size in shape.unwrap_or_default() {
            self.extent(size);
            self.put("x");
        }
        self.attribute(element);
        for (attr, elide) in [(layout, Elide::Never), (space, Elide::IfDefault)] {
            if attr.is_some() {
                self.put(", ");
                self.eliding(attr, elide);
            }
        }
        self.put(">");
    }

    pub(super) fn strided(&mut self, offset: i64, strides: &[i64]) {
        self.put("strided<[");
        self.separated(strides.iter().copied(), Printer::extent);
        self.put("]");
        if offset != 0 {
            self.put(", offset: ");
            self.extent(offset);
        }
        self.put(">");
    }

    fn extent(&mut self, value: i64) {
        if value == DYNAMIC { self.put("?") } else { self.integer(value) }
    }
}
