//! Affine expressions, maps and sets.

use super::Printer;
use crate::affine::{as_constant, operands, with_constant};
use crate::{AffineOp, Attr, Data, deep};

/// Prints a dimension, or with `true` a symbol, by its position.
type Leaf<'l> = &'l mut dyn FnMut(&mut Vec<u8>, bool, u32);

fn numbered_leaf(out: &mut Vec<u8>, is_symbol: bool, position: u32) {
    out.push(if is_symbol { b's' } else { b'd' });
    out.extend_from_slice(itoa::Buffer::new().format(position).as_bytes());
}

impl Printer {
    /// `leaf` prints each dimension, or with `true` each symbol, by its position.
    pub fn affine_expr_with(&mut self, expr: Attr, leaf: &mut dyn FnMut(&mut Vec<u8>, bool, u32)) {
        self.affine_part(expr, false, leaf);
    }

    pub(super) fn affine_expr(&mut self, expr: Attr) {
        self.affine_expr_with(expr, &mut numbered_leaf);
    }

    /// An operation is put in parentheses where it is `enclosed`.
    fn affine_part(&mut self, expr: Attr, enclosed: bool, leaf: Leaf) {
        match *expr.data() {
            Data::AffineDim(position) => leaf(&mut self.out, false, position),
            Data::AffineSymbol(position) => leaf(&mut self.out, true, position),
            // MLIR cannot read this number as a literal.
            Data::AffineConstant(i64::MIN) => self.put("(-9223372036854775807 - 1)"),
            Data::AffineConstant(value) => self.integer(value),
            Data::AffineBinary { op, lhs, rhs } => deep(|| {
                self.put(if enclosed { "(" } else { "" });
                self.affine_operation(op, lhs, rhs, leaf);
                self.put(if enclosed { ")" } else { "" });
            }),
            _ => self.attribute(expr),
        }
    }

    fn affine_operation(&mut self, op: AffineOp, lhs: Attr, rhs: Attr, leaf: Leaf) {
        let spelling = match op {
            AffineOp::Add => {
                self.affine_part(lhs, false, leaf);
                return self.affine_addend(rhs, leaf);
            }
            AffineOp::Mul if as_constant(rhs) == Some(-1) => {
                self.put("-");
                return self.affine_part(lhs, true, leaf);
            }
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        self.affine_part(lhs, true, leaf);
        self.put(spelling);
        self.affine_part(rhs, true, leaf);
    }

    /// A negative term is printed as a subtraction.
    fn affine_addend(&mut self, term: Attr, leaf: Leaf) {
        let can_negate = |value: i64| value < 0 && value != i64::MIN;
        if let Some((inner, factor)) = with_constant(term, AffineOp::Mul).filter(|&(_, factor)| can_negate(factor)) {
            self.put(" - ");
            self.affine_part(inner, factor != -1 || operands(inner, AffineOp::Add).is_some(), leaf);
            if factor != -1 {
                self.put(" * ");
                self.integer(-factor);
            }
        } else if let Some(value) = as_constant(term).filter(|&value| can_negate(value)) {
            self.put(" - ");
            self.integer(-value);
        } else {
            self.put(" + ");
            self.affine_part(term, false, leaf);
        }
    }

    pub(super) fn map_or_set(&mut self, attr: Attr) {
        match attr.data() {
            Data::AffineMap { dims, symbols, results } => {
                self.put("affine_map<");
                self.affine_inputs(*dims, *symbols);
                self.put(" -> (");
                self.separated(results.iter().copied(), Printer::affine_expr);
            }
            Data::AffineSet { dims, symbols, constraints } => {
                self.put("affine_set<");
                self.affine_inputs(*dims, *symbols);
                self.put(" : (");
                self.separated(constraints, |printer, &(expr, is_equality)| {
                    printer.affine_expr(expr);
                    printer.put(if is_equality { " == 0" } else { " >= 0" });
                });
            }
            _ => return,
        }
        self.put(")>");
    }

    fn affine_inputs(&mut self, dims: u32, symbols: u32) {
        self.put("(");
        self.separated(0..dims, |printer, position| numbered_leaf(&mut printer.out, false, position));
        self.put(")");
        if symbols > 0 {
            self.put("[");
            self.separated(0..symbols, |printer, position| numbered_leaf(&mut printer.out, true, position));
            self.put("]");
        }
    }
}
