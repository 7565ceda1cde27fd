//! Rules, and the cheap tests that spare most of them from running.

use crate::fault::Res;
use crate::ir::{Ir, OpId};
use crate::schema::{OpDef, Traits};
use crate::vm::{Class, Code, Frozen, Function, Instr, Member, Operand, Val};
use smallvec::SmallVec;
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

#[derive(Clone)]
enum Need {
    Constant,
    /// One of these classes.
    Kind(Vec<u32>),
}

/// A rule for one kind of op, with what its leading guards need of the operands' definitions.
pub struct Candidate {
    rule: Arc<Rule>,
    needs: SmallVec<[(u32, Need); 2]>,
}

impl Candidate {
    pub fn new(rule: Rule, root: &'static Class) -> Res<Candidate> {
        let needs = if rule.staged { leading_guards(rule.function.code()?, root)? } else { SmallVec::new() };
        Ok(Candidate { rule: Arc::new(rule), needs })
    }

    fn may_match(&self, context: Context, swapped: bool) -> bool {
        self.needs.iter().all(|&(index, ref need)| {
            let index = if swapped && index < 2 { 1 - index } else { index };
            context.get(index as usize + 1).map(|&class| OpDef::of_class(class)).is_none_or(|def| match need {
                Need::Constant => def.traits.any(Traits::CONSTANT),
                Need::Kind(kinds) => kinds.iter().any(|&kind| def.class.is_a(kind)),
            })
        })
    }
}

pub type Shortlist = Box<[(Arc<Rule>, bool)]>;

/// The class of an op, and those of the ops that define its first operands.
pub type Context = [u32; 4];

#[inline]
pub fn context_of(ir: &Ir, op: OpId) -> Context {
    let mut context = [ir.op(op).class(), 0, 0, 0];
    context[1..]
        .iter_mut()
        .zip(ir.operands(op))
        .for_each(|(class, operand)| *class = ir.op(ir.definer(operand)).class());
    context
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

/// Reads `root.field.match(Kind)` and `root.field.constant()` off the start of the code, up to the first jump.
/// Whatever comes between them is undone or has no effect if one fails.
fn leading_guards(code: &Code, root: &'static Class) -> Res<SmallVec<[(u32, Need); 2]>> {
    let (mut needs, mut operands) = (SmallVec::new(), vec![None; code.registers]);
    let held = |operands: &[Option<u32>], source: Operand| operands.get(usize::from(source.0)).copied().flatten();
    for (at, instr) in code.instrs.iter().enumerate() {
        let (to, operand) = match instr {
            Instr::Member(to, Operand(0), site) => {
                (to, if let Member::Operand(index) = root.member(site.name)? { Some(*index) } else { None })
            }
            Instr::Item(to, Operand(0), site, index) if site.name.as_str() == "operands" => (
                to,
                code.constant(*index)
                    .and_then(|index| index.natural().ok())
                    .filter(|_| matches!(root.member(site.name), Ok(Member::Property(_)))),
            ),
            Instr::Move(to, from) => (to, held(&operands, *from)),
            Instr::Method(to, object, site, args) => {
                let need = match (site.name.as_str(), args.operands.first().and_then(|&kind| code.constant(kind))) {
                    ("constant", _) => Some(Need::Constant),
                    ("match", Some(Val::Class(kind))) => Some(Need::Kind(vec![kind.id])),
                    ("match", _) => match at.checked_sub(1).map(|before| &code.instrs[before]) {
                        Some(Instr::Load(to, union)) if args.operands.first() == Some(&Operand(*to)) => {
                            union.thaw().each(|kind| Ok(kind.as_class()?.id)).ok().map(Need::Kind)
                        }
                        _ => None,
                    },
                    _ => break,
                };
                needs.extend(held(&operands, *object).zip(need));
                (to, None)
            }
            Instr::Branch(_, _, target)
                if *target as usize == at + 2 && matches!(code.instrs[at + 1], Instr::Reject) =>
            {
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
        if *to == 0 {
            break;
        }
        operands[usize::from(*to)] = operand;
    }
    Ok(needs)
}
