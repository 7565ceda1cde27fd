//! The cheap tests that spare most rules from running.

use crate::plan::Rule;
use rewright_ir::{Ir, OpId, Res, Traits, ValueId};
use rewright_vm::schema::OpDef;
use rewright_vm::{Class, Code, Instr, Member, Operand, Operator, Val};
use std::sync::Arc;

#[derive(Clone)]
enum Need {
    Constant(u32),
    /// An operand that one of these classes defines.
    Kind(u32, Vec<u32>),
    OneUse(u32),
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
        let place = |index: u32| Some(if swapped && index < 2 { 1 - index } else { index }).filter(|&at| at < DEFINERS);
        let word = |index: u32| place(index).map(|at| (context >> (32 * (at + 1))) as u32);
        let definer = |index: u32| word(index).map(|word| OpDef::of_class(word & !FLAG));
        self.needs.iter().all(|need| match need {
            Need::Constant(index) => definer(*index).is_none_or(|def| def.traits.any(Traits::CONSTANT)),
            Need::Kind(index, kinds) => {
                definer(*index).is_none_or(|def| kinds.iter().any(|&kind| def.class.is_a(kind)))
            }
            Need::OneUse(index) => word(*index).is_none_or(|word| word & FLAG != 0),
            Need::Same => context as u32 & FLAG != 0,
        })
    }
}

pub type Shortlist = Box<[(Arc<Rule>, bool)]>;

/// 32 bits each for the class of an op, and those of the ops that define its first operands.
pub type Context = u128;
const DEFINERS: u32 = 3;
/// In the op's word, that its first two operands do not differ. In an operand's, that it has one use.
const FLAG: u32 = 1 << 31;

#[inline(always)]
pub fn context_of(ir: &Ir, op: OpId) -> Context {
    let flag = |holds: bool| if holds { FLAG } else { 0 };
    let (mut words, mut values) = ([0; DEFINERS as usize], [ValueId::NONE; DEFINERS as usize]);
    for (index, operand) in ir.operands(op).take(DEFINERS as usize).enumerate() {
        let word = ir.op(ir.definer(operand)).class() | flag(ir.only_user(operand).is_some());
        (words[index], values[index]) = (word, operand);
    }
    let definers = words.into_iter().rev().fold(0, |all, word| (all | Context::from(word)) << 32);
    definers | Context::from(ir.op(op).class() | flag(values[0] == values[1]))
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

/// What a register is known to hold.
#[derive(Clone)]
enum Held {
    Operand(u32),
    /// Whether a need is met.
    Truth(Need),
    Other,
}

/// Reads `root.field.match(Kind)`, `root.field.constant()`, and `require` of `root.field.has_one_use` or of
/// `root.first == root.second`, off the start of the code, up to the first other jump or call. Whatever comes between
/// them has no effect.
fn leading_guards(code: &Code, root: &'static Class) -> Res<Vec<Need>> {
    let (instrs, mut needs, mut registers) = (code.instrs(), Vec::new(), vec![Held::Other; code.registers()]);
    for (at, instr) in instrs.iter().enumerate() {
        let held = |source: Operand| registers.get(source.index()).cloned().unwrap_or(Held::Other);
        let operand = |source: Operand| if let Held::Operand(index) = held(source) { Some(index) } else { None };
        let (to, result) = match *instr {
            Instr::Member(to, object, name) if object.index() == 0 => {
                (to, if let Member::Operand(index) = name.of(root.id)? { Some(Held::Operand(*index)) } else { None })
            }
            Instr::Member(to, object, name) if name.as_str() == "has_one_use" => {
                (to, operand(object).map(|index| Held::Truth(Need::OneUse(index))))
            }
            Instr::Item(to, object, index, name) if object.index() == 0 && name.as_str() == "operands" => {
                let index = code.constant(index).and_then(|index| index.natural().ok());
                (to, index.filter(|_| matches!(name.of(root.id), Ok(Member::Reader(_)))).map(Held::Operand))
            }
            Instr::Move(to, from) => (to, Some(held(from))),
            Instr::Method(to, object, name, ref args) => {
                needs.extend(match (name.as_str(), &*args.operands) {
                    ("constant", _) => operand(object).map(Need::Constant),
                    ("match", &[kinds]) => {
                        operand(object).zip(classes(code, at, kinds)).map(|(at, kinds)| Need::Kind(at, kinds))
                    }
                    _ => break,
                });
                (to, None)
            }
            Instr::Binary(to, Operator::Eq, a, b) => {
                let is_first_two = matches!([operand(a), operand(b)], [Some(0), Some(1)] | [Some(1), Some(0)]);
                (to, is_first_two.then_some(Held::Truth(Need::Same)))
            }
            Instr::Branch(test, when, target) => {
                let rejects = |at: usize| matches!(instrs[at], Instr::Reject);
                let needed = match target as usize {
                    target if rejects(target) => !when,
                    target if target == at + 2 && rejects(at + 1) => when,
                    _ => break,
                };
                if let (Held::Truth(need), true) = (held(test), needed) {
                    needs.push(need);
                }
                continue;
            }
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
        registers[to.index()] = result.unwrap_or(Held::Other);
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
