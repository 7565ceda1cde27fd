//! The instructions, and how they are read from what the host's compiler made.

use super::calls::record_constructor;
use super::prims::Primitive;
use super::{Body, Frozen, Function, Member, MemberName, Operator, Plain, Signature, Val, builtin};
use rewright_attrs::Attr;
use rewright_ir::{Res, usage};

/// A place in a frame, which holds the registers and then the constants. Only loading makes one, within bounds.
#[derive(Clone, Copy, PartialEq)]
pub struct Operand(u16);

impl Operand {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

pub struct Args {
    pub operands: Box<[Operand]>,
    /// The names of the last operands.
    pub keywords: Box<[Attr]>,
    /// Whether the first operand is a sequence of all positional arguments.
    pub spread: bool,
}

/// The first operand is the register for the result, if there is one.
#[repr(u8)]
pub enum Instr {
    Move(Operand, Operand),
    /// A constant that is not plain.
    Load(Operand, Box<Frozen>),
    Binary(Operand, Operator, Operand, Operand),
    Not(Operand, Operand),
    Jump(u32),
    /// Jumps if the operand's truth is as given.
    Branch(Operand, bool, u32),
    Member(Operand, Operand, MemberName),
    /// `object.name[index]`, which need not make the tuple.
    Item(Operand, Operand, Operand, MemberName),
    /// A call of a known primitive, with one argument for each parameter.
    Primitive(Operand, &'static Primitive, Box<[Operand]>),
    /// The same for a staged function.
    Invoke(Operand, &'static Function, Box<[Operand]>),
    IsInstance(Operand, Operand, Operand),
    Call(Operand, Operand, Box<Args>),
    Method(Operand, Operand, MemberName, Box<Args>),
    Sequence(Operand, u32, Box<[Operand]>),
    /// Takes the item that the counter points to and advances, or jumps if there is none.
    Next {
        item: Operand,
        source: Operand,
        counter: Operand,
        /// Whether the order of the items does not matter, so that the source may be a set.
        is_unordered: bool,
        exit: u32,
    },
    Unpack(Operand, Box<[Operand]>),
    Return(Operand),
    /// A guard has failed.
    Reject,
}

pub struct Code {
    /// Every jump leads to one of these, and the last is a return.
    instrs: Vec<Instr>,
    pub lines: Vec<u32>,
    /// A frame as it starts.
    blank: Vec<Plain>,
    registers: usize,
}

impl Code {
    pub fn load(source: &Val) -> Res<Code> {
        let [instrs, lines, constants, registers] = source.parts()?;
        let (registers, lines) = (registers.natural()? as usize, lines.each::<_, Vec<_>>(Val::natural)?);
        let mut code = Code { instrs: Vec::new(), lines, blank: vec![Plain::NONE; registers], registers };
        for constant in constants.seq()?.iter() {
            let Frozen::Plain(plain) = constant.freeze().forever() else {
                return constant.expected("a plain constant");
            };
            code.blank.push(plain);
        }
        code.instrs = instrs.each(|instr| code.load_instr(instr))?;
        if code.instrs.len() != code.lines.len() || !matches!(code.instrs.last(), Some(Instr::Return(_))) {
            return usage("the program is malformed");
        }
        Ok(code)
    }

    #[inline(always)]
    pub fn instrs(&self) -> &[Instr] {
        &self.instrs
    }

    #[inline(always)]
    pub fn blank(&self) -> &[Plain] {
        &self.blank
    }

    #[inline(always)]
    pub fn registers(&self) -> usize {
        self.registers
    }

    pub fn constant(&self, operand: Operand) -> Option<&Val> {
        (operand.index() >= self.registers).then(|| self.blank[operand.index()].get())
    }

    fn place(&self, index: usize) -> Res<Operand> {
        let index = u16::try_from(index).ok().filter(|_| index < self.blank.len());
        index.map_or_else(|| usage("the function is too large to be staged"), |index| Ok(Operand(index)))
    }

    fn register(&self, source: &Val) -> Res<Operand> {
        let index = source.natural()? as usize;
        if index < self.registers { self.place(index) } else { usage("no such register") }
    }

    /// The compiler numbers constants -1, -2 and so on.
    fn operand(&self, source: &Val) -> Res<Operand> {
        let number = source.int()?;
        if number < 0 { self.place(self.registers.saturating_add(!number as usize)) } else { self.register(source) }
    }

    fn target(&self, source: &Val) -> Res<u32> {
        let target = source.natural()?;
        if (target as usize) < self.lines.len() { Ok(target) } else { usage("no such instruction") }
    }

    fn args(&self, operands: &Val, keywords: &Val, spread: &Val) -> Res<Box<Args>> {
        let keywords = keywords.each(|keyword| keyword.string().inspect(|keyword| keyword.retain()))?;
        Ok(Box::new(Args { operands: operands.each(|item| self.operand(item))?, keywords, spread: spread.truth()? }))
    }

    fn load_instr(&mut self, source: &Val) -> Res<Instr> {
        let (register, operand) = (|item: &Val| self.register(item), |item: &Val| self.operand(item));
        let member = |name: &Val| name.text().map(MemberName::new);
        let parts = source.seq()?;
        Ok(match (parts[0].text()?, &parts[1..]) {
            ("move", [to, from]) => Instr::Move(register(to)?, operand(from)?),
            ("load", [to, value]) => Instr::Load(register(to)?, Box::new(value.freeze().forever())),
            ("binary", [to, name, a, b]) => {
                Instr::Binary(register(to)?, Operator::named(name.text()?)?, operand(a)?, operand(b)?)
            }
            ("not", [to, from]) => Instr::Not(register(to)?, operand(from)?),
            ("jump", [target]) => Instr::Jump(self.target(target)?),
            ("branch", [test, when, target]) => Instr::Branch(operand(test)?, when.truth()?, self.target(target)?),
            ("member", [to, object, name]) => Instr::Member(register(to)?, operand(object)?, member(name)?),
            ("item", [to, object, name, index]) => {
                Instr::Item(register(to)?, operand(object)?, operand(index)?, member(name)?)
            }
            ("call", [to, callee, a, b, c]) => self.call(register(to)?, operand(callee)?, self.args(a, b, c)?)?,
            ("method", [to, object, name, a, b, c]) => {
                self.method(register(to)?, operand(object)?, member(name)?, self.args(a, b, c)?)?
            }
            ("tuple", [to, items]) => Instr::Sequence(register(to)?, builtin::TUPLE, items.each(operand)?),
            ("list", [to, items]) => Instr::Sequence(register(to)?, builtin::LIST, items.each(operand)?),
            ("next", [item, source, counter, is_unordered, exit]) => Instr::Next {
                item: register(item)?,
                source: operand(source)?,
                counter: register(counter)?,
                is_unordered: is_unordered.truth()?,
                exit: self.target(exit)?,
            },
            ("unpack", [targets, from]) => Instr::Unpack(operand(from)?, targets.each(register)?),
            ("reject", []) => Instr::Reject,
            ("return", [value]) => Instr::Return(operand(value)?),
            (name, _) => return usage(format!("unknown instruction '{name}'")),
        })
    }

    /// Where the callee is known, the arguments are matched with its parameters now.
    fn call(&mut self, to: Operand, callee: Operand, args: Box<Args>) -> Res<Instr> {
        let direct = match self.constant(callee) {
            Some(&Val::Function(function)) => self.direct_call(to, function, &args),
            Some(&Val::Class(class)) => record_constructor(class)?
                .and_then(|new| self.arranged(&new.signature, 1, &args))
                .map(|operands| Instr::Sequence(to, class.id, operands)),
            _ => None,
        };
        Ok(direct.unwrap_or(Instr::Call(to, callee, args)))
    }

    /// A static method of a known class is a known callee.
    fn method(&mut self, to: Operand, object: Operand, name: MemberName, args: Box<Args>) -> Res<Instr> {
        if let Some(Val::Class(class)) = self.constant(object)
            && let Member::Constant(Frozen::Plain(member)) = name.of(class.id)?
            && let Val::Function(function) = member.get()
            && let Some(direct) = self.direct_call(to, function, &args)
        {
            return Ok(direct);
        }
        Ok(Instr::Method(to, object, name, args))
    }

    fn direct_call(&mut self, to: Operand, function: &'static Function, args: &Args) -> Option<Instr> {
        let Body::Primitive(primitive) = function.body else {
            return Some(Instr::Invoke(to, function, self.arranged(&function.signature, 0, args)?));
        };
        let is_simple = args.keywords.is_empty() && !args.spread;
        Some(match (primitive.name, &*args.operands) {
            ("Builtins.isinstance", &[value, kinds]) if is_simple => Instr::IsInstance(to, value, kinds),
            ("Builtins.min", &[a, b]) if is_simple => Instr::Binary(to, Operator::Min, a, b),
            ("Builtins.max", &[a, b]) if is_simple => Instr::Binary(to, Operator::Max, a, b),
            _ => Instr::Primitive(to, primitive, self.arranged(&function.signature, 0, args)?),
        })
    }

    /// An operand for each parameter after the `skipped` ones. None leaves the matter, or the error, to run time.
    fn arranged(&mut self, signature: &Signature, skipped: usize, args: &Args) -> Option<Box<[Operand]>> {
        let (positional, named) = args.operands.split_at(args.operands.len().checked_sub(args.keywords.len())?);
        let rest = signature.parameters.get(skipped + positional.len()..)?;
        let is_known = |keyword: &Attr| rest.iter().any(|parameter| parameter.0 == *keyword);
        if args.spread
            || signature.variadic
            || signature.keywords
            || skipped + positional.len() > signature.positional
            || !args.keywords.iter().all(is_known)
        {
            return None;
        }
        let operand_for = |(name, default): &(Attr, Option<Frozen>)| match (
            args.keywords.iter().position(|keyword| keyword == name),
            default,
        ) {
            (Some(index), _) => Some(named[index]),
            (None, Some(Frozen::Plain(default))) => {
                self.blank.push(default.clone());
                self.place(self.blank.len() - 1).ok()
            }
            _ => None,
        };
        positional.iter().copied().map(Some).chain(rest.iter().map(operand_for)).collect()
    }
}
