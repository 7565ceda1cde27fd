//! Rules, and the cheap tests that spare most of them from running.

use crate::fault::Res;
use crate::ir::{Ir, OpId};
use crate::schema::Traits;
use crate::vm::{Class, Code, Frozen, Function, Instr, Member, Operand, Val};
use smallvec::SmallVec;

pub struct Rule {
    /// Its number in the host.
    pub index: u32,
    pub function: &'static Function,
    pub staged: bool,
    pub commute: bool,
    /// The arguments after the root.
    pub options: Vec<Frozen>,
}

#[derive(Clone, Copy)]
enum Need {
    Constant,
    Kind(u32),
}

/// A rule for one kind of op, with what its leading guards need of the operands' definitions.
pub struct Candidate {
    pub rule: Rule,
    needs: SmallVec<[(u32, Need); 2]>,
}

impl Candidate {
    pub fn new(rule: Rule, root: &'static Class) -> Res<Candidate> {
        let needs = if rule.staged { leading_guards(rule.function.code()?, root)? } else { SmallVec::new() };
        Ok(Candidate { rule, needs })
    }

    #[inline]
    pub fn may_match(&self, ir: &Ir, op: OpId, swapped: bool) -> bool {
        self.needs.iter().all(|&(index, need)| {
            let def = ir.def(ir.definer(ir.operand(op, if swapped && index < 2 { 1 - index } else { index })));
            match need {
                Need::Constant => def.traits.any(Traits::CONSTANT),
                Need::Kind(kind) => def.class.is_a(kind),
            }
        })
    }
}

/// Reads `root.field.match(Kind)` and `root.field.constant()` off the start of the code, up to the first jump.
/// Whatever comes between them is undone or has no effect if one fails.
fn leading_guards(code: &Code, root: &'static Class) -> Res<SmallVec<[(u32, Need); 2]>> {
    let (mut needs, mut operands) = (SmallVec::new(), vec![None; code.registers]);
    let held = |operands: &[Option<u32>], source: Operand| operands.get(usize::from(source.0)).copied().flatten();
    for (at, instr) in code.instrs.iter().enumerate() {
        let (to, operand) = match instr {
            Instr::Member(to, Operand(0), name) => {
                (to, if let Member::Operand(index) = root.member(*name)? { Some(*index) } else { None })
            }
            Instr::Move(to, from) => (to, held(&operands, *from)),
            Instr::Method(to, object, name, args) => {
                let need = match (name.as_str(), args.operands.first().and_then(|&kind| code.constant(kind))) {
                    ("constant", _) => Some(Need::Constant),
                    ("match", Some(Val::Class(kind))) => Some(Need::Kind(kind.id)),
                    ("match", _) => None,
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
