//! Instructions, and how the host spells them.

use crate::floats::Floats;
use crate::format::{Format, Width};
use crate::frame::Lane;
use crate::integers::Integers;
use rewright_attrs::FloatKind;
use std::ops::Range;

type Register = u32;
/// Holds what is no scalar, such as a memref or a tensor.
type Slot = u32;
type Address = u32;

/// Where poison is not mentioned, a result has the greatest origin among its operands.
pub(crate) enum Action {
    Integers(Integers, Width, [Register; 3]),
    Floats(Floats, FloatKind, [Register; 3]),
    Fused(FloatKind, [Register; 4]),
    /// Multiplies by a random number that is within an `f64` of 1.
    Blur(FloatKind, [Register; 3]),
    /// Poison in the side that is not chosen does not spread.
    Select([Register; 4]),
    Cast {
        from: Format,
        to: Format,
        is_signed: bool,
        registers: [Register; 2],
        origin: u32,
    },
    Bitcast(Format, [Register; 2]),
    PoisonIf([Register; 3], u32),
    Move([Register; 2]),
    MoveObject([Slot; 2]),
    Release(Slot),
    Size(Register, Slot, u32),
    /// The range is of `Program::indices`.
    Load(Format, Register, Slot, Range<u32>),
    Store(Format, Register, Slot, Range<u32>),
    /// Stops at poison.
    RequireSound(Register),
    /// Stops at anything but a sound zero.
    RequireFalse(Register),
    Jump(Address),
    JumpUnless(Register, Address),
    /// Jumps, and keeps the next address in the register.
    Enter(Register, Address),
    Return(Register),
    Nothing,
    Host,
}

pub(crate) struct Instruction {
    pub action: Action,
    /// The ops that are charged to the budget before it runs.
    pub steps: u32,
}

/// An instruction's name, the names of its formats, its steps, and its operands with the result first.
pub struct Spelled<'a> {
    pub name: &'a str,
    pub formats: &'a str,
    pub steps: u32,
    pub operands: &'a [u32],
}

pub struct Program {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) indices: Vec<Register>,
    /// What the registers hold at the start.
    pub(crate) registers: Vec<Lane>,
    pub(crate) slots: usize,
    labels: Vec<Address>,
}

impl Program {
    /// A program without instructions. A jump names its target by a position in `labels`.
    pub fn new(registers: Vec<Lane>, slots: usize, labels: Vec<Address>) -> Program {
        Program { instructions: Vec::new(), indices: Vec::new(), registers, slots, labels }
    }

    pub fn push(&mut self, spelled: &Spelled) -> Result<(), String> {
        let Spelled { name, formats, steps, operands } = *spelled;
        let action =
            self.action(spelled).ok_or_else(|| format!("there is no instruction {name} {formats} {operands:?}"))?;
        self.instructions.push(Instruction { action, steps });
        Ok(())
    }

    fn action(&mut self, spelled: &Spelled) -> Option<Action> {
        let mut formats = spelled.formats.split(' ').map(Format::named);
        let (format, name) = (formats.next()?, spelled.name);
        let address = |label: u32| self.labels.get(label as usize).copied();
        Some(match (name, format, spelled.operands) {
            ("select", _, &[to, condition, a, b]) => Action::Select([to, condition, a, b]),
            ("poison_if", _, &[to, a, condition, origin]) => Action::PoisonIf([to, a, condition], origin),
            ("move", _, &[to, a]) => Action::Move([to, a]),
            ("move_object", _, &[to, a]) => Action::MoveObject([to, a]),
            ("release", _, &[slot]) => Action::Release(slot),
            ("size", _, &[to, slot, axis]) => Action::Size(to, slot, axis),
            ("require_sound", _, &[a]) => Action::RequireSound(a),
            ("require_false", _, &[a]) => Action::RequireFalse(a),
            ("jump", _, &[label]) => Action::Jump(address(label)?),
            ("jump_unless", _, &[a, label]) => Action::JumpUnless(a, address(label)?),
            ("enter", _, &[link, label]) => Action::Enter(link, address(label)?),
            ("return", _, &[link]) => Action::Return(link),
            ("nothing", _, []) => Action::Nothing,
            ("host", _, []) => Action::Host,
            ("bitcast", Some(format), &[to, a]) => Action::Bitcast(format, [to, a]),
            ("cast" | "cast_unsigned", Some(from), &[to, a, origin]) => {
                Action::Cast { from, to: formats.next()??, is_signed: name == "cast", registers: [to, a], origin }
            }
            ("load" | "store", Some(format), &[value, slot, ref indices @ ..]) => {
                let start = self.indices.len() as u32;
                self.indices.extend(indices);
                let access = if name == "load" { Action::Load } else { Action::Store };
                access(format, value, slot, start..self.indices.len() as u32)
            }
            ("fma", Some(Format::Float(kind)), &[to, a, b, c]) => Action::Fused(kind, [to, a, b, c]),
            ("blur", Some(Format::Float(kind)), &[to, a, amount]) => Action::Blur(kind, [to, a, amount]),
            (_, Some(Format::Float(kind)), &[to, a, b]) => Action::Floats(Floats::named(name)?, kind, [to, a, b]),
            (_, Some(Format::Integer(width)), &[to, a, b]) => {
                Action::Integers(Integers::named(name)?, width, [to, a, b])
            }
            _ => return None,
        })
    }
}
