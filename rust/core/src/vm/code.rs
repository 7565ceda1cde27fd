//! The instructions, and how they are read from what the host's compiler made.

use super::prims::Primitive;
use super::{Body, Frozen, Function, Operator, Plain, Site, Val, builtin};
use crate::fault::{Res, usage};
use rewright_attrs::Attr;

pub type Register = u16;

/// A register, or with the top bit set, a constant.
#[derive(Clone, Copy, PartialEq)]
pub struct Operand(pub u16);

impl Operand {
    pub const CONSTANT: u16 = 1 << 15;
}

pub struct Args {
    pub operands: Box<[Operand]>,
    /// The names of the last operands.
    pub keywords: Box<[Attr]>,
    /// Whether the first operand is a sequence of all positional arguments.
    pub spread: bool,
}

pub enum Instr {
    Move(Register, Operand),
    /// A constant that is not plain.
    Load(Register, Box<Frozen>),
    Binary(Register, Operator, Operand, Operand),
    Not(Register, Operand),
    Jump(u32),
    /// Jumps if the operand's truth is as given.
    Branch(Operand, bool, u32),
    Member(Register, Operand, Box<Site>),
    /// `object.name[index]`, which need not make the tuple.
    Item(Register, Operand, Box<Site>, Operand),
    /// A call of a known primitive, with exactly its arguments.
    Primitive(Register, &'static Primitive, Box<[Operand]>),
    IsInstance(Register, Operand, Operand),
    Call(Register, Operand, Box<Args>),
    Method(Register, Operand, Box<Site>, Box<Args>),
    Sequence(Register, u32, Box<[Operand]>),
    /// Takes the item that the counter points to and advances, or jumps if there is none.
    Next {
        item: Register,
        source: Operand,
        counter: Register,
        exit: u32,
    },
    Unpack(Box<[Register]>, Operand),
    Return(Operand),
    /// A guard has failed.
    Reject,
}

pub struct Code {
    pub instrs: Vec<Instr>,
    pub lines: Vec<u32>,
    pub constants: Vec<Plain>,
    pub registers: usize,
}

fn register(source: &Val) -> Res<Register> {
    Ok(source.natural()? as Register)
}

/// The compiler numbers constants -1, -2 and so on.
fn operand(source: &Val) -> Res<Operand> {
    let number = source.int()?;
    Ok(Operand(if number < 0 { Operand::CONSTANT | !number as u16 } else { number as u16 }))
}

fn args(operands: &Val, keywords: &Val, spread: &Val) -> Res<Box<Args>> {
    let keywords = keywords.each(|keyword| keyword.string().inspect(|keyword| keyword.retain()))?;
    Ok(Box::new(Args { operands: operands.each(operand)?, keywords, spread: spread.truth()? }))
}

impl Instr {
    fn load(source: &Val) -> Res<Instr> {
        let parts = source.seq()?;
        Ok(match (parts[0].text()?, &parts[1..]) {
            ("move", [to, from]) => Instr::Move(register(to)?, operand(from)?),
            ("load", [to, value]) => Instr::Load(register(to)?, Box::new(value.freeze().forever())),
            ("binary", [to, name, a, b]) => {
                Instr::Binary(register(to)?, Operator::named(name.text()?)?, operand(a)?, operand(b)?)
            }
            ("not", [to, from]) => Instr::Not(register(to)?, operand(from)?),
            ("jump", [target]) => Instr::Jump(target.natural()?),
            ("branch", [test, when, target]) => Instr::Branch(operand(test)?, when.truth()?, target.natural()?),
            ("member", [to, object, name]) => Instr::Member(register(to)?, operand(object)?, Site::new(name.text()?)),
            ("item", [to, object, name, index]) => {
                Instr::Item(register(to)?, operand(object)?, Site::new(name.text()?), operand(index)?)
            }
            ("call", [to, callee, a, b, c]) => Instr::Call(register(to)?, operand(callee)?, args(a, b, c)?),
            ("method", [to, object, name, a, b, c]) => {
                Instr::Method(register(to)?, operand(object)?, Site::new(name.text()?), args(a, b, c)?)
            }
            ("tuple", [to, items]) => Instr::Sequence(register(to)?, builtin::TUPLE, items.each(operand)?),
            ("list", [to, items]) => Instr::Sequence(register(to)?, builtin::LIST, items.each(operand)?),
            ("next", [item, source, counter, exit]) => Instr::Next {
                item: register(item)?,
                source: operand(source)?,
                counter: register(counter)?,
                exit: exit.natural()?,
            },
            ("unpack", [targets, from]) => Instr::Unpack(targets.each(register)?, operand(from)?),
            ("reject", []) => Instr::Reject,
            ("return", [value]) => Instr::Return(operand(value)?),
            (name, _) => return usage(format!("unknown instruction '{name}'")),
        })
    }
}

impl Code {
    pub fn load(source: &Val) -> Res<Code> {
        let [instrs, lines, constants, registers] = source.parts()?;
        let constant = |value: &Val| match value.freeze().forever() {
            Frozen::Plain(plain) => Ok(plain),
            _ => value.expected("a plain constant"),
        };
        let mut code = Code {
            instrs: instrs.each(Instr::load)?,
            lines: lines.each(Val::natural)?,
            constants: constants.each(constant)?,
            registers: registers.natural()? as usize,
        };
        for index in 0..code.instrs.len() {
            if let Some(direct) = code.direct_call(&code.instrs[index]) {
                code.instrs[index] = direct;
            }
        }
        Ok(code)
    }

    fn direct_call(&self, instr: &Instr) -> Option<Instr> {
        let Instr::Call(to, callee, args) = instr else { return None };
        let Val::Function(Function { body: Body::Primitive(primitive), signature, .. }) = self.constant(*callee)?
        else {
            return None;
        };
        let is_exact = args.keywords.is_empty()
            && !args.spread
            && !signature.variadic
            && signature.parameters.len() == args.operands.len();
        match (primitive.name, &*args.operands) {
            _ if !is_exact => None,
            ("Builtins.isinstance", &[value, kinds]) => Some(Instr::IsInstance(*to, value, kinds)),
            _ => Some(Instr::Primitive(*to, primitive, args.operands.clone())),
        }
    }

    pub fn constant(&self, operand: Operand) -> Option<&Val> {
        (operand.0 >= Operand::CONSTANT).then(|| self.constants[usize::from(operand.0 - Operand::CONSTANT)].get())
    }
}
