//! Rules, and the cheap tests that spare most of them from running.

use crate::fault::Res;
use crate::ir::{Ir, OpId, ValueId};
use crate::schema::{OpDef, Traits};
use crate::vm::{Class, Code, Frozen, Function, Instr, Member, Operand, Operator, Val};
use std::sync::Arc;

pub struct Rule {
    /// Its number in the host.
    pub index: u32,
    pub function: &'static Function,
    pub staged: bool,
    pub commute: bool,
    /// The arguments after the root.
    pub options: Vec<Frozen>,
}

enum Need {
    Constant(u32),
    /// An operand that one of these classes defines.
    Kind(u32, Vec<u32>),
    /// That the first two operands are one value.
    Same,
}

/// A rule for one kind of op, with what its leading guards need of the operands.
pub struct Candidate {
    rule: Arc<Rule>,
    needs: Vec<Need>,
}

impl Candidate {
    pub fn new(rule: Rule, root: &'static Class) -> Res<Candidate> {
        let needs = if rule.staged { leading_guards(rule.function.code()?, root)? } else { Vec::new() };
        Ok(Candidate { rule: Arc::new(rule), needs })
    }

    fn may_match(&self, context: Context, swapped: bool) -> bool {
        let definer = |index: u32| {
            let index = if swapped && index < 2 { 1 - index } else { index };
            (index < DEFINERS).then(|| OpDef::of_class((context >> (32 * (index + 1))) as u32))
        };
        self.needs.iter().all(|need| match need {
            Need::Constant(index) => definer(*index).is_none_or(|def| def.traits.any(Traits::CONSTANT)),
            Need::Kind(index, kinds) => {
                definer(*index).is_none_or(|def| kinds.iter().any(|&kind| def.class.is_a(kind)))
            }
            Need::Same => context & SAME != 0,
        })
    }
}

pub type Shortlist = Box<[(Arc<Rule>, bool)]>;

/// 32 bits each for the class of an op, and those of the ops that define its first operands.
pub type Context = u128;
const DEFINERS: u32 = 3;
/// Set if the first two operands do not differ.
const SAME: Context = 1 << 31;

#[inline(always)]
pub fn context_of(ir: &Ir, op: OpId) -> Context {
    let (mut classes, mut values) = ([0; DEFINERS as usize], [ValueId::NONE; DEFINERS as usize]);
    for (index, operand) in ir.operands(op).take(DEFINERS as usize).enumerate() {
        (classes[index], values[index]) = (ir.op(ir.definer(operand)).class(), operand);
    }
    let definers = classes.into_iter().rev().fold(0, |all, class| (all | Context::from(class)) << 32);
    definers | Context::from(ir.op(op).class()) | if values[0] == values[1] { SAME } else { 0 }
}

/// The rules worth running in a context, in order, each with whether the operands are to be exchanged.
pub fn shortlist(candidates: &[Candidate], context: Context, commutes: bool, all: bool) -> Shortlist {
    let ways = candidates.iter().flat_map(|candidate| [(candidate, false), (candidate, true)]);
    let allowed = ways.filter(|&(candidate, swapped)| !swapped || (commutes && candidate.rule.commute));
    allowed
        .filter(|&(candidate, swapped)| all || candidate.may_match(context, swapped))
        .map(|way| (way.0.rule.clone(), way.1))
        .collect()
}

/// Reads `root.field.match(Kind)`, `root.field.constant()` and `require(root.first == root.second)` off the start of
/// the code, up to the first jump. Whatever comes between them is undone or has no effect if one fails.
fn leading_guards(code: &Code, root: &'static Class) -> Res<Vec<Need>> {
    let (instrs, mut needs, mut operands) = (code.instrs(), Vec::new(), vec![None; code.registers()]);
    let held = |operands: &[Option<u32>], source: Operand| operands.get(source.index()).copied().flatten();
    let requires = |at: usize| match instrs[at..] {
        [Instr::Branch(test, when, target), Instr::Reject, ..] if target as usize == at + 2 => Some((test, when)),
        _ => None,
    };
    for (at, instr) in instrs.iter().enumerate() {
        let (to, operand) = match *instr {
            Instr::Member(to, object, name) if object.index() == 0 => {
                (to, if let Member::Operand(index) = name.of(root.id)? { Some(*index) } else { None })
            }
            Instr::Item(to, object, index, name) if object.index() == 0 && name.as_str() == "operands" => {
                let index = code.constant(index).and_then(|index| index.natural().ok());
                (to, index.filter(|_| matches!(name.of(root.id), Ok(Member::Reader(_)))))
            }
            Instr::Move(to, from) => (to, held(&operands, from)),
            Instr::Method(to, object, name, ref args) => {
                let operand = held(&operands, object);
                match (name.as_str(), &*args.operands) {
                    ("constant", _) => needs.extend(operand.map(Need::Constant)),
                    ("match", &[kinds]) => needs
                        .extend(operand.zip(classes(code, at, kinds)).map(|(index, kinds)| Need::Kind(index, kinds))),
                    _ => break,
                }
                (to, None)
            }
            Instr::Binary(to, Operator::Eq, a, b) if requires(at + 1) == Some((to, true)) => {
                let compared = [held(&operands, a), held(&operands, b)];
                needs.extend(matches!(compared, [Some(0), Some(1)] | [Some(1), Some(0)]).then_some(Need::Same));
                (to, None)
            }
            Instr::Branch(..) if requires(at).is_some() => continue,
            Instr::Reject => continue,
            Instr::Member(to, ..)
            | Instr::Item(to, ..)
            | Instr::IsInstance(to, ..)
            | Instr::Binary(to, ..)
            | Instr::Not(to, _)
            | Instr::Load(to, _)
            | Instr::Sequence(to, ..) => (to, None),
            _ => break,
        };
        if to.index() == 0 {
            break;
        }
        operands[to.index()] = operand;
    }
    Ok(needs)
}

/// The class, or the union that was just loaded, which an instruction has as an operand.
fn classes(code: &Code, at: usize, kinds: Operand) -> Option<Vec<u32>> {
    match (code.constant(kinds), code.instrs()[..at].last()) {
        (Some(Val::Class(kind)), _) => Some(vec![kind.id]),
        (_, Some(Instr::Load(to, union))) if *to == kinds => union.thaw().each(|kind| Ok(kind.as_class()?.id)).ok(),
        _ => None,
    }
}
