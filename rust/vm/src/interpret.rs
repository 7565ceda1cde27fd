//! The interpreter loop.

use super::operators::Small;
use super::prims::Primitive;
use super::slot::{Borrowed, copy, put, taken};
use super::{Args, Body, Class, Code, Function, Instr, Machine, Member, MemberName, Operand, Val};
use rewright_ir::{Fault, Res, UseId, usage};

/// The registers and constants of a running function. It is used only with the operands of that function's code.
struct Frame<'f>(&'f mut [Val]);

impl<'f> Frame<'f> {
    /// Fills up `values`, which are the arguments.
    #[inline(always)]
    fn new(code: &Code, values: &'f mut Vec<Val>) -> Frame<'f> {
        assert!(values.len() <= code.registers(), "each parameter has a register");
        let rest = &code.blank()[values.len()..];
        values.reserve(rest.len());
        // SAFETY: a `Plain` is a `Val` that owns nothing, so its bytes can be copied, and there is room for them.
        unsafe {
            values.as_mut_ptr().add(values.len()).copy_from_nonoverlapping(rest.as_ptr().cast(), rest.len());
            values.set_len(code.blank().len());
        }
        Frame(values)
    }

    #[inline(always)]
    fn get(&self, operand: Operand) -> &Val {
        // SAFETY: loading has checked each operand of the code against the size of its frame.
        unsafe { self.0.get_unchecked(operand.index()) }
    }

    #[inline(always)]
    fn set(&mut self, register: Operand, value: Val) {
        // SAFETY: as in `get`.
        put(unsafe { self.0.get_unchecked_mut(register.index()) }, value);
    }

    #[inline(always)]
    fn push_all(&self, arguments: &mut Vec<Val>, operands: &[Operand]) {
        for &operand in operands {
            arguments.push(copy(self.get(operand)));
        }
    }

    #[inline(always)]
    fn push_arguments(&self, arguments: &mut Vec<Val>, args: &Args) -> Res<()> {
        let (spread, single) = args.operands.split_at(args.spread.into());
        for &positional in spread {
            arguments.extend(self.get(positional).items()?);
        }
        self.push_all(arguments, single);
        Ok(())
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn execute(&mut self, function: &'static Function, mut values: Vec<Val>) -> Res<Val> {
        let code = function.code()?;
        self.tick()?;
        let (mut next, points) = (0, self.editor.points.len());
        self.depth += 1;
        let mut result = self.run(code, Frame::new(code, &mut values), &mut next);
        self.depth -= 1;
        // Leaving a function also leaves its `with` statements.
        self.editor.points.truncate(points);
        let last = next as u32 - 1;
        match &mut result {
            Err(Fault(Some(error))) if error.trace.len() < 32 => {
                let line = code.lines[last as usize];
                error.trace.push(rewright_ir::Frame { function: &function.name, file: &function.file, line })
            }
            Err(Fault(None)) => _ = self.failed_guard.get_or_insert((function, last)),
            Ok(object @ Val::Object(_)) if self.depth == 0 => result = self.drained(object),
            Ok(Val::None) if self.depth == 0 => self.failed_guard = Some((function, last)),
            _ => {}
        }
        // SAFETY: this cuts off the constants, which need no drop.
        unsafe { values.set_len(code.registers()) };
        self.drop_frame(values);
        result
    }

    /// Whoever calls from outside takes an iterator as a sequence, as it does from plain Python.
    #[cold]
    fn drained(&mut self, value: &Val) -> Res<Val> {
        let is_lazy = value.is_iterator() || value.viewed().is_some();
        Ok(if is_lazy { Val::tuple(self.items(value)?) } else { value.clone() })
    }

    /// When it returns, `next` is one past the instruction that ran last.
    #[inline(always)]
    fn run(&mut self, code: &'static Code, mut frame: Frame, next: &mut usize) -> Res<Val> {
        let instrs = code.instrs();
        loop {
            // SAFETY: every jump leads to an instruction, and the last one returns.
            let instr = unsafe { instrs.get_unchecked(*next) };
            *next += 1;
            match *instr {
                Instr::Move(to, from) => frame.set(to, copy(frame.get(from))),
                Instr::Load(to, ref constant) => frame.set(to, self.thaw(constant)),
                Instr::Binary(to, operator, a, b) => {
                    let (a, b) = (frame.get(a), frame.get(b));
                    match self.quick_binary(operator, a, b) {
                        Some(Small::Bool(truth)) => decide(&mut frame, to, truth, instrs, next),
                        Some(Small::Int(number)) => frame.set(to, Val::Int(number)),
                        _ => frame.set(to, taken(self.slow_binary(operator, a, b))?),
                    }
                }
                Instr::Not(to, from) => {
                    let truth = !frame.get(from).truth()?;
                    decide(&mut frame, to, truth, instrs, next)
                }
                Instr::Jump(target) => {
                    self.tick()?;
                    *next = target as usize;
                }
                Instr::Branch(test, when, target) => {
                    if frame.get(test).truth()? == when {
                        *next = target as usize;
                    }
                }
                Instr::Member(to, object, name) => {
                    let (ir, object) = (self.ir, frame.get(object));
                    match (name.of(self.namespace_for(object, name)?)?, object) {
                        (Member::Reader(primitive), _) => frame.set(to, primitive.call_inlined(self, object)?),
                        (&Member::Operand(index), &Val::Op(op)) if self.trail.is_none() => {
                            let record = ir.op(op);
                            match index < record.operand_count.get() {
                                true => frame.set(to, ir.use_(UseId(record.operands.get() + index)).value.get().into()),
                                false => frame.set(to, Val::None),
                            }
                        }
                        (&Member::Item(index), Val::Seq(seq)) if index < seq.items.borrow().len() => {
                            let item = copy(&seq.items.borrow()[index]);
                            frame.set(to, item)
                        }
                        (member, _) => frame.set(to, taken(self.member(member, object, name))?),
                    }
                }
                Instr::Item(to, object, index, name) => {
                    frame.set(to, taken(self.item(frame.get(object), name, frame.get(index)))?)
                }
                Instr::IsInstance(to, value, kinds) => {
                    let truth = self.is_instance(frame.get(value), frame.get(kinds))?;
                    decide(&mut frame, to, truth, instrs, next)
                }
                Instr::Primitive(to, primitive, ref operands) => {
                    let result = match **operands {
                        [] => primitive.call(self, &[]),
                        [first, ref rest @ ..] => self.call_primitive(primitive, &frame, first, rest),
                    };
                    frame.set(to, taken(result)?);
                }
                Instr::Invoke(to, function, ref operands) => {
                    let mut arguments = self.new_frame();
                    frame.push_all(&mut arguments, operands);
                    frame.set(to, taken(self.enter(function, arguments))?);
                }
                Instr::Call(to, callee, ref args) => {
                    let mut arguments = self.new_frame();
                    frame.push_arguments(&mut arguments, args)?;
                    frame.set(to, taken(self.call_value(frame.get(callee), arguments, &args.keywords))?);
                }
                Instr::Method(to, object, name, ref args) => {
                    let member = name.of(self.namespace(frame.get(object))?)?;
                    let result = match exact_primitive(member, args) {
                        Some(primitive) => self.call_primitive(primitive, &frame, object, &args.operands),
                        None => self.method(member, name, &frame, object, args),
                    };
                    frame.set(to, taken(result)?);
                }
                Instr::Sequence(to, class, ref items) => frame.set(to, sequence(class, &frame, items)),
                Instr::Next { item, source, counter, is_unordered, exit } => {
                    let mut index = frame.get(counter).int()?;
                    let found = match frame.get(source) {
                        Val::Seq(seq) => seq.items.borrow().get(index as usize).map(copy).inspect(|_| index += 1),
                        other => {
                            let mut moved = index;
                            self.step(other, &mut moved, is_unordered).inspect(|_| index = moved)?
                        }
                    };
                    frame.set(counter, Val::Int(index));
                    match found {
                        Some(found) => frame.set(item, found),
                        None => *next = exit as usize,
                    }
                }
                Instr::Unpack(from, ref targets) => unpack(self, &mut frame, from, targets)?,
                Instr::Reject => return Err(Fault::NO_MATCH),
                Instr::Return(value) => return Ok(copy(frame.get(value))),
            }
        }
    }

    #[inline(always)]
    fn call_primitive(
        &mut self,
        primitive: &'static Primitive,
        frame: &Frame,
        first: Operand,
        rest: &[Operand],
    ) -> Res<Val> {
        match *rest {
            [] => primitive.call(self, std::slice::from_ref(frame.get(first))),
            [second] => primitive.call(self, &Borrowed::new([frame.get(first), frame.get(second)])),
            _ => self.call_wide_primitive(primitive, frame, first, rest),
        }
    }

    #[inline(never)]
    fn call_wide_primitive(
        &mut self,
        primitive: &'static Primitive,
        frame: &Frame,
        first: Operand,
        rest: &[Operand],
    ) -> Res<Val> {
        let mut arguments = self.new_frame();
        frame.push_all(&mut arguments, &[first]);
        frame.push_all(&mut arguments, rest);
        let result = taken(primitive.call(self, &arguments));
        self.drop_frame(arguments);
        result
    }

    #[inline(never)]
    fn method(
        &mut self,
        member: &'static Member,
        name: MemberName,
        frame: &Frame,
        object: Operand,
        args: &Args,
    ) -> Res<Val> {
        let (object, mut arguments) = (frame.get(object), self.new_frame());
        let callee = match member {
            Member::Method(function) if !matches!(object, Val::Class(_)) => {
                arguments.push(copy(object));
                frame.push_arguments(&mut arguments, args)?;
                return self.invoke(function, arguments, &args.keywords);
            }
            Member::ClassMethod(function) => {
                arguments.push(Val::Class(Class::by_id(self.namespace(object)?)));
                Val::Function(function)
            }
            _ => self.member(member, object, name)?,
        };
        frame.push_arguments(&mut arguments, args)?;
        self.call_value(&callee, arguments, &args.keywords)
    }
}

/// Stores a truth, and at once takes the branch on it that usually follows.
#[inline(always)]
fn decide(frame: &mut Frame, to: Operand, truth: bool, instrs: &[Instr], next: &mut usize) {
    frame.set(to, Val::Bool(truth));
    if let Some(&Instr::Branch(test, when, target)) = instrs.get(*next)
        && test == to
    {
        *next = if truth == when { target as usize } else { *next + 1 };
    }
}

/// The method, if it is a primitive that takes these arguments as they are.
#[inline(always)]
fn exact_primitive(member: &'static Member, args: &Args) -> Option<&'static Primitive> {
    let Member::Method(Function { body: Body::Primitive(primitive), signature, .. }) = member else { return None };
    let is_exact = signature.parameters.len() == args.operands.len() + 1
        && !(signature.variadic || signature.keywords || args.spread);
    (is_exact && args.keywords.is_empty()).then_some(primitive)
}

#[inline(always)]
fn sequence(class: u32, frame: &Frame, items: &[Operand]) -> Val {
    Val::collected(class, items.iter().map(|&item| copy(frame.get(item))))
}

#[inline(never)]
fn unpack(machine: &mut Machine, frame: &mut Frame, from: Operand, targets: &[Operand]) -> Res<()> {
    let source = match frame.get(from) {
        source @ Val::Seq(_) => source.clone(),
        other => Val::tuple(machine.items(other)?),
    };
    let items = source.seq()?;
    if items.len() != targets.len() {
        return usage(format!("expected {} items to unpack, but got {}", targets.len(), items.len()));
    }
    targets.iter().zip(items.iter()).for_each(|(&to, item)| frame.set(to, copy(item)));
    Ok(())
}
