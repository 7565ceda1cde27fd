//! Folds an elementwise op on constants by running its meaning on each lane.

use crate::prims::{lane, lane_number};
use crate::schema::{Role, Schema};
use crate::{Function, Items, Machine, MemberName, Val};
use rewright_attrs::{Attr, Number};
use rewright_ir::{Cause, Fault, Ir, OpId, Res};
use smallvec::SmallVec;
use std::sync::LazyLock;

/// Larger results are left to be computed at run time. Splats count as one lane.
const MAX_LANES: u64 = 1 << 16;

/// A meaning raises `Invalid` for a form of its op that it does not cover, which is then left as it is.
fn without_refusal(fault: Fault) -> Fault {
    if fault.0.as_ref().is_some_and(|error| matches!(error.cause, Cause::Input)) { Fault::NO_MATCH } else { fault }
}

impl Machine<'_> {
    /// The constant ops that stand for the results.
    pub fn fold(&mut self, op: OpId, meaning: &'static Function) -> Res<Val> {
        static MATERIALIZE: LazyLock<MemberName> = LazyLock::new(|| MemberName::new("materialize"));
        let ir: &Ir = self.ir;
        let constants: SmallVec<[Attr; 4]> = ir.operands(op).map(|operand| ir.literal(operand)).collect();
        let mut results = Items::new();
        for value in self.evaluate(op, meaning, &constants)? {
            let constant = self.try_method(*MATERIALIZE, &[op.into(), value.into()])?;
            results.push(constant.filter(|constant| !constant.is_none()).ok_or(Fault::NO_MATCH)?);
        }
        Ok(Val::tuple(results))
    }

    /// The results that the op would have on these operands.
    pub fn evaluate(&mut self, op: OpId, meaning: &'static Function, constants: &[Attr]) -> Res<SmallVec<[Attr; 2]>> {
        let ir: &Ir = self.ir;
        let types: SmallVec<[Attr; 2]> = ir.results(op).map(|result| ir.ty(result)).collect();
        let Some(&shaped) = types.first().filter(|_| constants.len() == ir.def(op).fields_of(Role::Operand).len())
        else {
            return Err(Fault::NO_MATCH);
        };
        let mut lanes = 1;
        for constant in constants.iter().filter(|constant| constant.splat().is_none()) {
            let count = shaped.count().filter(|&count| count <= MAX_LANES && constant.ty().shape() == shaped.shape());
            lanes = count.ok_or(Fault::NO_MATCH)? as usize;
        }
        let mut numbers: SmallVec<[SmallVec<[Number; 1]>; 2]> = types.iter().map(|_| SmallVec::new()).collect();
        for index in 0..lanes {
            let mut frame = self.new_frame();
            frame.push(op.into());
            for constant in constants {
                let number = constant.splat().or_else(|| constant.number(index)).ok_or(Fault::NO_MATCH)?;
                frame.push(lane(constant.ty().element(), &number.into())?);
            }
            let mut columns = numbers.iter_mut();
            let results = self.invoke(meaning, frame, &[]).map_err(without_refusal)?;
            results.spread(|result| {
                lane_number(result)
                    .map(|number| columns.next().into_iter().for_each(|column| column.push(number.clone())))
            })?;
        }
        let constant = |(&ty, numbers): (&Attr, &SmallVec<[Number; 1]>)| match &numbers[..] {
            [splat] => Attr::from_number(ty, splat),
            _ => Attr::from_numbers(ty, numbers),
        };
        types.iter().zip(&numbers).map(constant).collect::<Option<_>>().ok_or(Fault::NO_MATCH)
    }
}
