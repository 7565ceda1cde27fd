//! Affine expressions, maps and sets.

use super::{Parsed, Parser};
use crate::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::affine::{constant, has_dims};
use crate::{Attr, Data, affine_binary};
use foldhash::HashMap;

/// Reads a dimension or a symbol.
type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Parser<'a>) -> Parsed<Attr>;

/// The dimensions and symbols that a map or set declares.
#[derive(Default)]
struct Inputs<'a> {
    dims: u32,
    symbols: u32,
    names: HashMap<&'a str, Attr>,
}

fn negated(expr: Attr) -> Attr {
    affine_binary(Mul, expr, constant(-1))
}

impl<'a> Parser<'a> {
    /// An expression whose leaves are `%x` or `symbol(%x)`. `operand` is called at each `%`, with whether that
    /// is inside `symbol(...)`, and returns the dimension or symbol that stands for the value.
    pub fn affine_expr_with(&mut self, operand: &mut dyn FnMut(&mut Parser<'a>, bool) -> Parsed<Attr>) -> Parsed<Attr> {
        self.affine_sum(&mut |parser| {
            let is_symbol = parser.eat_token("symbol");
            if is_symbol {
                parser.expect(b'(')?;
            }
            if parser.peek() != b'%' {
                return parser.error("expected a value or a constant in an affine expression");
            }
            let leaf = operand(parser, is_symbol)?;
            if is_symbol {
                parser.expect(b')')?;
            }
            Ok(leaf)
        })
    }

    fn affine_sum(&mut self, leaf: Leaf<'_, 'a>) -> Parsed<Attr> {
        let mut sum = self.affine_product(leaf)?;
        while let sign @ (b'+' | b'-') = self.peek() {
            let start = self.pos;
            self.advance(1);
            let term = self.affine_product(leaf)?;
            sum = self.affine_step(start, Add, sum, if sign == b'-' { negated(term) } else { term })?;
        }
        Ok(sum)
    }

    fn affine_product(&mut self, leaf: Leaf<'_, 'a>) -> Parsed<Attr> {
        let mut product = self.affine_operand(leaf)?;
        loop {
            let start = self.pos;
            let (op, spelling) = match self.peek_word() {
                word @ "mod" => (Mod, word),
                word @ "floordiv" => (FloorDiv, word),
                word @ "ceildiv" => (CeilDiv, word),
                _ if self.peek() == b'*' => (Mul, "*"),
                _ => return Ok(product),
            };
            self.advance(spelling.len());
            let factor = self.affine_operand(leaf)?;
            if has_dims(factor) && (op != Mul || has_dims(product)) {
                let operand = if op == Mul { "one operand" } else { "the right operand" };
                let message = format!("non-affine expression: {operand} of '{spelling}' must be constant or symbolic");
                return self.error_at(start, message);
            }
            product = self.affine_step(start, op, product, factor)?;
        }
    }

    fn affine_step(&self, start: usize, op: AffineOp, lhs: Attr, rhs: Attr) -> Parsed<Attr> {
        self.within_depth(start, affine_binary(op, lhs, rhs))
    }

    fn affine_operand(&mut self, leaf: Leaf<'_, 'a>) -> Parsed<Attr> {
        match self.peek() {
            b'0'..=b'9' => self.integer().map(constant),
            b'(' => self.nested(|parser| {
                parser.advance(1);
                let inner = parser.affine_sum(leaf)?;
                parser.expect(b')')?;
                Ok(inner)
            }),
            b'-' if self.byte_at(self.pos + 1).is_ascii_digit() => self.integer().map(constant),
            b'-' => self.nested(|parser| {
                parser.advance(1);
                parser.affine_operand(leaf).map(negated)
            }),
            _ => leaf(self),
        }
    }

    /// `<(d0, d1)[s0]`.
    fn affine_inputs(&mut self) -> Parsed<Inputs<'a>> {
        let mut inputs = Inputs::default();
        let mut declare = |parser: &mut Self, count: &mut u32, expr: fn(u32) -> Data| {
            let start = parser.pos;
            let Some(name) = parser.word() else { return parser.error("expected an identifier") };
            if inputs.names.insert(name, Attr::new(expr(*count))).is_some() {
                return parser.error_at(start, format!("redefinition of identifier '{name}'"));
            }
            *count += 1;
            Ok(())
        };
        self.expect(b'<')?;
        self.expect(b'(')?;
        self.list_until(b')', |parser| declare(parser, &mut inputs.dims, Data::AffineDim))?;
        if self.eat(b'[') {
            self.list_until(b']', |parser| declare(parser, &mut inputs.symbols, Data::AffineSymbol))?;
        }
        Ok(inputs)
    }

    fn affine_expr(&mut self, inputs: &Inputs) -> Parsed<Attr> {
        self.affine_sum(&mut |parser| {
            let start = parser.pos;
            let Some(name) = parser.word() else { return parser.error("expected an affine expression") };
            match inputs.names.get(name) {
                Some(&leaf) => Ok(leaf),
                None => parser.error_at(start, format!("use of undeclared identifier '{name}'")),
            }
        })
    }

    /// What follows the keyword `affine_map`.
    pub(super) fn affine_map(&mut self) -> Parsed<Data> {
        let inputs = self.affine_inputs()?;
        self.expect_token("->")?;
        self.expect(b'(')?;
        let results = self.list_until(b')', |parser| parser.affine_expr(&inputs))?;
        self.expect(b'>')?;
        Ok(Data::AffineMap { dims: inputs.dims, symbols: inputs.symbols, results: results.into() })
    }

    /// What follows the keyword `affine_set`.
    pub(super) fn affine_set(&mut self) -> Parsed<Data> {
        let inputs = self.affine_inputs()?;
        self.expect(b':')?;
        self.expect(b'(')?;
        let constraints = self.list_until(b')', |parser| parser.affine_constraint(&inputs))?;
        self.expect(b'>')?;
        Ok(Data::AffineSet { dims: inputs.dims, symbols: inputs.symbols, constraints: constraints.into() })
    }

    fn affine_constraint(&mut self, inputs: &Inputs) -> Parsed<(Attr, bool)> {
        let lhs = self.affine_expr(inputs)?;
        let (start, relation) = (self.pos, self.peek());
        if !(matches!(relation, b'>' | b'<' | b'=') && self.eat(relation) && self.eat(b'=')) {
            return self.error_at(start, "expected '>=', '<=' or '=='");
        }
        let rhs = self.affine_expr(inputs)?;
        let (larger, smaller) = if relation == b'<' { (rhs, lhs) } else { (lhs, rhs) };
        Ok((self.affine_step(start, Add, larger, negated(smaller))?, relation == b'='))
    }
}
