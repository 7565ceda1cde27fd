//! The interpreter loop, calls and member access.

use super::operators::position;
use super::prims::Primitive;
use super::slot::{copy, put, release, taken};
use super::{
    Args, Body, Class, Code, Frozen, Function, Instr, Machine, Member, MemberName, Operand, Operator, Site, Val,
    builtin, prims,
};
use crate::fault::{Fault, Res, usage};
use rewright_attrs::{Attr, Data};
use std::iter::once;
use std::mem::ManuallyDrop;

/// Deep enough for a hook or a helper to recurse through the deepest input.
const MAX_CALLS: u32 = 32_768;

#[inline(always)]
fn read<'v>(code: &'v Code, frame: &'v [Val], operand: Operand) -> &'v Val {
    match operand.0 & Operand::CONSTANT {
        0 => &frame[usize::from(operand.0)],
        _ => code.constants[usize::from(operand.0 - Operand::CONSTANT)].get(),
    }
}

#[inline(always)]
fn write(frame: &mut [Val], register: u16, value: Val) {
    put(&mut frame[usize::from(register)], value);
}

impl Machine<'_> {
    #[inline]
    pub fn new_frame(&mut self) -> Vec<Val> {
        self.spare_frames.pop().unwrap_or_else(|| Vec::with_capacity(32))
    }

    #[inline]
    fn drop_frame(&mut self, mut frame: Vec<Val>) {
        frame.iter_mut().filter(|value| !value.is_plain()).for_each(release);
        // SAFETY: shortening is always sound, and what is cut off needs no drop.
        unsafe { frame.set_len(0) };
        self.spare_frames.push(frame);
    }

    #[inline]
    pub fn call(&mut self, function: &'static Function, arguments: &[Val]) -> Res<Val> {
        let mut frame = self.new_frame();
        frame.extend(arguments.iter().cloned());
        self.invoke(function, frame, &[])
    }

    /// Calls a function on the arguments in `frame`, of which the last have `keywords`.
    #[inline]
    pub fn invoke(&mut self, function: &'static Function, mut frame: Vec<Val>, keywords: &[Attr]) -> Res<Val> {
        function.bind(&mut frame, keywords)?;
        let result = taken(match &function.body {
            Body::Primitive(primitive) => primitive.call(self, &frame),
            Body::Staged(_) => self.enter(function, &mut frame),
        });
        self.drop_frame(frame);
        result
    }

    #[inline]
    fn enter(&mut self, function: &'static Function, frame: &mut Vec<Val>) -> Res<Val> {
        let code = function.code()?;
        self.tick()?;
        if self.depth >= MAX_CALLS {
            return usage("staged functions call each other too deeply");
        }
        frame.resize_with(code.registers, Val::default);
        let (mut pc, points) = (0, self.editor.points.len());
        self.depth += 1;
        let mut result = taken(match self.depth % 8 {
            0 => crate::deep(|| self.run(code, frame, &mut pc)),
            _ => self.run(code, frame, &mut pc),
        });
        self.depth -= 1;
        // Leaving a function also leaves its `with` statements.
        self.editor.points.truncate(points);
        match &mut result {
            Err(Fault(Some(error))) if error.trace.len() < 32 => error.trace.push((function, code.lines[pc])),
            Err(Fault(None)) => _ = self.failed_guard.get_or_insert((function, pc as u32)),
            Ok(Val::None) if self.depth == 0 => self.failed_guard = Some((function, pc as u32)),
            _ => {}
        }
        result
    }

    fn run(&mut self, code: &'static Code, frame: &mut [Val], at: &mut usize) -> Res<Val> {
        let mut pc = 0;
        loop {
            *at = pc;
            let instr = &code.instrs[pc];
            pc += 1;
            match instr {
                Instr::Move(to, from) => write(frame, *to, copy(read(code, frame, *from))),
                Instr::Load(to, constant) => write(frame, *to, self.thaw(constant)),
                Instr::Binary(to, operator, a, b) => {
                    let (a, b) = (read(code, frame, *a), read(code, frame, *b));
                    match self.quick_binary(*operator, a, b) {
                        Some(Val::Bool(truth)) => write(frame, *to, Val::Bool(truth)),
                        Some(Val::Int(number)) => write(frame, *to, Val::Int(number)),
                        _ => write(frame, *to, taken(self.slow_binary(*operator, a, b))?),
                    }
                }
                Instr::Not(to, from) => write(frame, *to, Val::Bool(!read(code, frame, *from).truth()?)),
                Instr::Jump(target) => {
                    self.tick()?;
                    pc = *target as usize;
                }
                Instr::Branch(test, when, target) => {
                    if read(code, frame, *test).truth()? == *when {
                        pc = *target as usize;
                    }
                }
                Instr::Member(to, object, site) => {
                    let object = read(code, frame, *object);
                    match (site.member(self.namespace(object)?)?, object) {
                        (&Member::Operand(index), &Val::Op(op))
                            if (index as usize) < self.ir.operand_uses(op).len() =>
                        {
                            write(frame, *to, Val::Value(self.ir.operand(op, index)))
                        }
                        (Member::Property(Function { body: Body::Primitive(primitive), .. }), _) => {
                            write(frame, *to, taken(primitive.call(self, std::slice::from_ref(object)))?)
                        }
                        (member, _) => write(frame, *to, taken(self.member(member, object, site.name))?),
                    }
                }
                Instr::Item(to, object, site, index) => {
                    write(frame, *to, taken(self.item(read(code, frame, *object), site, read(code, frame, *index)))?)
                }
                Instr::IsInstance(to, value, kinds) => write(
                    frame,
                    *to,
                    Val::Bool(self.is_instance(read(code, frame, *value), read(code, frame, *kinds))?),
                ),
                Instr::Primitive(to, primitive, operands) => {
                    let result = match **operands {
                        [only] => primitive.call(self, std::slice::from_ref(read(code, frame, only))),
                        _ => self.call_primitive(primitive, operands.iter().map(|operand| read(code, frame, *operand))),
                    };
                    write(frame, *to, taken(result)?);
                }
                Instr::Call(to, callee, args) => {
                    let mut arguments = self.new_frame();
                    push_arguments(&mut arguments, code, frame, args)?;
                    write(frame, *to, taken(self.call_value(read(code, frame, *callee), arguments, &args.keywords))?);
                }
                Instr::Method(to, object, site, args) => {
                    write(frame, *to, taken(self.method(read(code, frame, *object), site, code, frame, args))?);
                }
                Instr::Sequence(to, class, items) => {
                    write(frame, *to, Val::collected(*class, items.iter().map(|item| copy(read(code, frame, *item)))));
                }
                Instr::Next { item, source, counter, exit } => {
                    let index = frame[usize::from(*counter)].int()?;
                    match nth(read(code, frame, *source), index as usize)? {
                        Some(next) => write(frame, *item, next),
                        None => pc = *exit as usize,
                    }
                    write(frame, *counter, Val::Int(index + 1));
                }
                Instr::Unpack(targets, from) => {
                    let source = read(code, frame, *from).clone();
                    let items = source.seq()?;
                    if items.len() != targets.len() {
                        return usage(format!("expected {} items to unpack, but got {}", targets.len(), items.len()));
                    }
                    targets.iter().zip(items.iter()).for_each(|(to, item)| write(frame, *to, copy(item)));
                }
                Instr::Reject => return Err(Fault::NO_MATCH),
                Instr::Return(value) => return Ok(copy(read(code, frame, *value))),
            }
        }
    }

    /// The constant must outlive this machine's use, since it is known by its address.
    pub fn thaw(&mut self, constant: &Frozen) -> Val {
        match constant {
            Frozen::Plain(plain) => plain.get().clone(),
            _ => self.thawed.entry(constant).or_insert_with(|| constant.thaw()).clone(),
        }
    }

    /// The class in which `object.name` is looked up.
    #[inline(always)]
    fn namespace(&self, object: &Val) -> Res<u32> {
        match object {
            Val::Op(op) if self.ir.is_erased(*op) => self.erased(*op),
            Val::Op(op) => Ok(self.ir.op(*op).class()),
            Val::Value(_) => Ok(builtin::VALUE),
            Val::Class(class) => Ok(class.id),
            other => Ok(other.class_without_ir().unwrap_or_default()),
        }
    }

    #[inline(never)]
    fn call_primitive<'v>(&mut self, primitive: &Primitive, given: impl Iterator<Item = &'v Val>) -> Res<Val> {
        let mut arguments = self.new_frame();
        given.for_each(|argument| arguments.push(copy(argument)));
        let result = taken(primitive.call(self, &arguments));
        self.drop_frame(arguments);
        result
    }

    #[inline(never)]
    fn item(&mut self, object: &Val, site: &Site, index: &Val) -> Res<Val> {
        let member = site.member(self.namespace(object)?)?;
        if let Member::Property(Function { body: Body::Primitive(primitive), .. }) = member {
            let ir = self.ir;
            match (primitive.name, object) {
                ("Op.operands", &Val::Op(op)) => {
                    return Ok(ir.operand(op, position(index, ir.operands(op).len())? as u32).into());
                }
                ("Op.results", &Val::Op(op)) => {
                    return Ok(ir.result(op, position(index, ir.results(op).len())? as u32).into());
                }
                ("Type.shape", Val::Attr(ty)) => {
                    let shape = ty.shape().unwrap_or_default();
                    return Ok(shape[position(index, shape.len())?].into());
                }
                _ => {}
            }
        }
        let whole = self.member(member, object, site.name)?;
        self.binary(Operator::Index, &whole, index)
    }

    #[inline(never)]
    fn member(&mut self, member: &'static Member, object: &Val, name: MemberName) -> Res<Val> {
        match (member, object) {
            (Member::Constant(constant), _) => Ok(self.thaw(constant)),
            (Member::Method(function), Val::Class(_)) => Ok(Val::Function(function)),
            (Member::Operand(index), Val::Op(op)) => Ok(self.ir.operands(*op).nth(*index as usize).into()),
            (Member::Field(field), Val::Op(op)) => self.get_field(*op, field),
            (Member::Item(index), Val::Seq(seq)) if *index < seq.items.borrow().len() => {
                Ok(seq.items.borrow()[*index].clone())
            }
            (Member::Parameter(index), Val::Attr(attr)) => prims::parameter(*attr, *index),
            (Member::Property(function), _) => self.call(function, std::slice::from_ref(object)),
            (Member::Method(_) | Member::ClassMethod(_), _) => usage(format!("call the method '{}'", name.as_str())),
            _ => {
                usage(format!("'{}' has no attribute '{}'", Class::by_id(self.namespace(object)?).name, name.as_str()))
            }
        }
    }

    #[inline(never)]
    fn method(&mut self, object: &Val, site: &Site, code: &Code, frame: &[Val], args: &Args) -> Res<Val> {
        let class = self.namespace(object)?;
        let member = site.member(class)?;
        if let Member::Method(Function { body: Body::Primitive(primitive), signature, .. }) = member
            && signature.parameters.len() == args.operands.len() + 1
            && !(signature.variadic || args.spread)
            && args.keywords.is_empty()
        {
            match *args.operands {
                [] => return primitive.call(self, std::slice::from_ref(object)),
                [only] if object.is_plain() && read(code, frame, only).is_plain() => {
                    return primitive.call(self, &*ManuallyDrop::new([copy(object), copy(read(code, frame, only))]));
                }
                _ => {
                    return self.call_primitive(
                        primitive,
                        once(object).chain(args.operands.iter().map(|&at| read(code, frame, at))),
                    );
                }
            }
        }
        let mut arguments = self.new_frame();
        let callee = match member {
            Member::Method(function) if !matches!(object, Val::Class(_)) => {
                arguments.push(copy(object));
                Val::Function(function)
            }
            Member::ClassMethod(function) => {
                arguments.push(Val::Class(Class::by_id(class)));
                Val::Function(function)
            }
            _ => self.member(member, object, site.name)?,
        };
        push_arguments(&mut arguments, code, frame, args)?;
        self.call_value(&callee, arguments, &args.keywords)
    }

    /// Calls the method `name` of the first argument, if it has one.
    pub fn try_method(&mut self, name: MemberName, arguments: &[Val]) -> Res<Option<Val>> {
        match self.class_of(&arguments[0]).member(name)? {
            Member::Method(function) => self.call(function, arguments).map(Some),
            _ => Ok(None),
        }
    }

    #[inline]
    pub fn call_value(&mut self, callee: &Val, arguments: Vec<Val>, keywords: &[Attr]) -> Res<Val> {
        match callee {
            Val::Function(function) => self.invoke(function, arguments, keywords),
            Val::Class(class) => self.construct(class, arguments, keywords),
            other => other.expected("a function"),
        }
    }

    pub fn construct(&mut self, class: &'static Class, mut arguments: Vec<Val>, keywords: &[Attr]) -> Res<Val> {
        static NEW: std::sync::LazyLock<MemberName> = std::sync::LazyLock::new(|| MemberName::new("__new__"));
        if class.is_a(builtin::OP) {
            let op = self.build(class, &arguments, keywords);
            self.drop_frame(arguments);
            return op.map(Val::Op);
        }
        if let Some(&def) = class.dialect_def.get() {
            let parameters = prims::parameters_for(def, &arguments)?;
            return Attr::checked(Data::Dialect { def, parameters }).map(Val::Attr).or_else(usage);
        }
        match class.member(*NEW)? {
            Member::Method(function) => self.invoke(function, arguments, keywords),
            Member::Constant(Frozen::Plain(new)) if class.is_a(builtin::TUPLE) => {
                arguments.insert(0, Val::None);
                new.get().function()?.bind(&mut arguments, keywords)?;
                let record = Val::sequence(class.id, arguments.drain(1..).collect());
                self.drop_frame(arguments);
                Ok(record)
            }
            _ => usage(format!("staged code cannot make a {}; use a NamedTuple", class.name)),
        }
    }
}

#[inline(always)]
fn push_arguments(arguments: &mut Vec<Val>, code: &Code, frame: &[Val], args: &Args) -> Res<()> {
    let mut operands = args.operands.iter().map(|operand| read(code, frame, *operand));
    if args.spread
        && let Some(positional) = operands.next()
    {
        arguments.extend(positional.items()?);
    }
    operands.for_each(|operand| arguments.push(copy(operand)));
    Ok(())
}

#[inline(always)]
fn nth(source: &Val, index: usize) -> Res<Option<Val>> {
    Ok(match source {
        Val::Seq(seq) => seq.items.borrow().get(index).map(copy),
        Val::Map(map) => map.entries.borrow().get_index(index).map(|(key, _)| key.clone()),
        other => other.items()?.get(index).cloned(),
    })
}
