//! The encodings of affine maps and sets, which releases before the first version of `builtin` store as text.

use super::Decoder;
use super::cursor::Cursor;
use crate::format::{affine_expr, affine_map};
use rewright_attrs::{AffineOp, Attr, Data, MAX_DEPTH, affine_binary};
use rewright_ir::{Res, deep};

/// About what a dimension or a symbol takes, in memory or as text. The file holds only their number.
const BYTES_PER_INPUT: usize = 64;

fn dim(position: u32) -> Attr {
    Attr::new(Data::AffineDim(position))
}

/// An operator comes before its operands.
fn expression(c: &mut Cursor, depth: usize) -> Res<Attr> {
    let op = match c.number()? {
        affine_expr::DIM => return c.small().map(dim),
        affine_expr::SYMBOL => return Ok(Attr::new(Data::AffineSymbol(c.small()?))),
        affine_expr::CONSTANT => return Ok(Attr::new(Data::AffineConstant(c.signed()?))),
        _ if depth == MAX_DEPTH => {
            return c.damaged(format_args!("an expression nests deeper than {MAX_DEPTH} levels"));
        }
        affine_expr::ADD => AffineOp::Add,
        affine_expr::MUL => AffineOp::Mul,
        affine_expr::MOD => AffineOp::Mod,
        affine_expr::FLOOR_DIV => AffineOp::FloorDiv,
        affine_expr::CEIL_DIV => AffineOp::CeilDiv,
        _ => return c.damaged("an affine expression is of an unknown kind"),
    };
    deep(|| Ok(affine_binary(op, expression(c, depth + 1)?, expression(c, depth + 1)?)))
}

impl Decoder<'_, '_> {
    fn input_count(&mut self, count: u32) -> Res<u32> {
        self.charge(count as usize * BYTES_PER_INPUT).map(|()| count)
    }

    pub fn affine_map(&mut self, c: &mut Cursor) -> Res<Data> {
        let header = c.small()?;
        let (dims, mut symbols) = (self.input_count(header >> 2)?, 0);
        let results = match header & 3 {
            affine_map::IDENTITY => (0..dims).map(dim).collect(),
            affine_map::PERMUTATION => (0..dims).map(|_| c.small().map(dim)).collect::<Res<_>>()?,
            affine_map::PROJECTED_PERMUTATION => c.list(|c| c.small().map(dim))?,
            _ => {
                symbols = self.input_count(c.small()?)?;
                c.list(|c| expression(c, 0))?
            }
        };
        Ok(Data::AffineMap { dims, symbols, results: results.into() })
    }

    pub fn affine_set(&mut self, c: &mut Cursor) -> Res<Data> {
        let (dims, symbols) = (self.input_count(c.small()?)?, self.input_count(c.small()?)?);
        let constraints = c.list(|c| expression(c, 0))?.into_iter().map(|expr| Ok((expr, c.truth()?)));
        Ok(Data::AffineSet { dims, symbols, constraints: constraints.collect::<Res<_>>()? })
    }
}
