//! An analysis as the host describes it.

use foldhash::HashMap;
use parking_lot::Mutex;
use rewright_ir::{OpId, Res, ValueId, usage};
use rewright_vm::schema::Schema;
use rewright_vm::{Class, Function, Items, Machine, Question, Val, ask, builtin, context};
use std::sync::LazyLock;

pub struct Problem {
    pub class: &'static Class,
    pub name: String,
    pub is_forward: bool,
    pub follows_calls: bool,
    staged: bool,
    /// The name of the named tuple that every fact must be, if that is known.
    lattice: Option<String>,
    unknown: &'static Function,
    join: &'static Function,
    widen: Option<&'static Function>,
    argument: Option<&'static Function>,
    unneeded: Option<&'static Function>,
    control: Option<&'static Function>,
    constant: Option<&'static Function>,
    /// By the class of op, or the trait, that each is for.
    transfers: HashMap<u32, &'static Function>,
}

impl Problem {
    pub fn load(class: &'static Class) -> Res<&'static Problem> {
        static KNOWN: LazyLock<Mutex<HashMap<u32, &'static Problem>>> = LazyLock::new(Mutex::default);
        if let Some(problem) = KNOWN.lock().get(&class.id) {
            return Ok(problem);
        }
        let [name, is_forward, follows_calls, staged, lattice, hooks, transfers] =
            ask(Question::Analysis(class))?.parts()?;
        let [unknown, join, widen, argument, unneeded, control, constant] = hooks.parts()?;
        let problem = Problem {
            class,
            name: name.text()?.into(),
            is_forward: is_forward.truth()?,
            follows_calls: follows_calls.truth()?,
            staged: staged.truth()?,
            lattice: lattice.optional(|name| Ok(name.text()?.into()))?,
            unknown: unknown.function()?,
            join: join.function()?,
            widen: widen.optional(Val::function)?,
            argument: argument.optional(Val::function)?,
            unneeded: unneeded.optional(Val::function)?,
            control: control.optional(Val::function)?,
            constant: constant.optional(Val::function)?,
            transfers: transfers.each(|pair| {
                pair.parts().and_then(|[root, function]| Ok((root.as_class()?.id, function.function()?)))
            })?,
        };
        Ok(KNOWN.lock().entry(class.id).or_insert_with(|| Box::leak(Box::new(problem))))
    }

    /// A failed guard gives None.
    fn call(&self, machine: &mut Machine, function: &'static Function, arguments: &[Val]) -> Res<Val> {
        let guard = machine.failed_guard;
        let result = if self.staged {
            machine.call(function, arguments)
        } else {
            context().host.call(machine, function, arguments)
        };
        machine.failed_guard = guard;
        result.or_else(|fault| if fault.is_no_match() { Ok(Val::None) } else { Err(fault) })
    }

    pub fn unknown(&self, machine: &mut Machine, value: ValueId) -> Res<Val> {
        match self.call(machine, self.unknown, &[self.class.into(), value.into()])? {
            Val::None => usage(format!("`unknown` of the analysis '{}' must give a fact", self.name)),
            fact => Ok(fact),
        }
    }

    pub fn join(&self, machine: &mut Machine, value: ValueId, old: &Val, new: &Val, widen: bool) -> Res<Val> {
        let mut joined = self.call(machine, self.join, &[self.class.into(), old.clone(), new.clone()])?;
        if let Some(widen) = self.widen.filter(|_| widen && !joined.is_none() && joined != *old) {
            joined = self.call(machine, widen, &[self.class.into(), old.clone(), joined])?;
        }
        if joined.is_none() { self.unknown(machine, value) } else { Ok(joined) }
    }

    pub fn has_argument(&self) -> bool {
        self.argument.is_some()
    }

    pub fn argument(&self, machine: &mut Machine, argument: ValueId, operands: &Val) -> Res<Val> {
        let arguments = [self.class.into(), argument.into(), operands.clone()];
        self.argument.map_or(Ok(Val::None), |hook| self.call(machine, hook, &arguments))
    }

    pub fn has_control(&self) -> bool {
        self.control.is_some()
    }

    pub fn control(&self, machine: &mut Machine, condition: Val) -> Res<Val> {
        self.control.map_or(Ok(Val::None), |hook| self.call(machine, hook, &[self.class.into(), condition]))
    }

    pub fn or_unneeded(&self, machine: &mut Machine, fact: Val, value: ValueId) -> Res<Val> {
        match self.unneeded {
            Some(hook) if fact.is_none() => self.call(machine, hook, &[self.class.into(), value.into()]),
            _ => Ok(fact),
        }
    }

    /// The number that a value must be: by its fact, or by being a literal.
    pub fn constant(&self, machine: &mut Machine, value: ValueId, fact: &Val) -> Res<Val> {
        match (machine.ir.literal(value).splat(), self.constant) {
            (None, Some(hook)) if !fact.is_none() => self.call(machine, hook, &[self.class.into(), fact.clone()]),
            (literal, _) => Ok(literal.into()),
        }
    }

    /// The one for the most specific class.
    pub fn transfer_for(&self, class: &Class) -> Option<&'static Function> {
        [&class.id].into_iter().chain(&class.bases).find_map(|class| self.transfers.get(class)).copied()
    }

    /// Whether a kind of call has a transfer function of its own. One for all ops does not count.
    pub fn has_summary(&self, class: &Class) -> bool {
        [&class.id]
            .into_iter()
            .chain(&class.bases)
            .any(|&class| class != builtin::OP && self.transfers.contains_key(&class))
    }

    /// What the analysis says of a call, in place of what the callee's body does.
    pub fn summary(&self, machine: &mut Machine, call: OpId, facts: &[Val], count: usize) -> Res<Option<Items>> {
        let is_asked = count > 0 && self.has_summary(machine.ir.def(call).class);
        is_asked.then(|| self.transfer(machine, call, facts, count)).transpose()
    }

    /// What an op's transfer function makes of `facts`: `count` facts, of which any may be None.
    pub fn transfer(&self, machine: &mut Machine, op: OpId, facts: &[Val], count: usize) -> Res<Items> {
        let (ir, class) = (machine.ir, machine.ir.def(op).class);
        let function = self.transfer_for(class);
        let arguments: Items = [op.into()].into_iter().chain(facts.iter().cloned()).collect();
        let result = function.map_or(Ok(Val::None), |function| self.call(machine, function, &arguments));
        let blamed = || format!("the transfer function {}", function.map(Function::cited).unwrap_or_default());
        let checked = result.and_then(|result| match result {
            Val::None => Ok(smallvec::smallvec![Val::None; count]),
            fact if self.is_forward && count == 1 && machine.class_of(&fact).id != builtin::LIST => {
                Ok(smallvec::smallvec![fact])
            }
            several if several.seq().is_ok_and(|facts| facts.len() == count) => several.items(),
            _ => usage(format!("{} must return a list of {count} facts", blamed())),
        });
        let checked = checked.and_then(|facts| {
            match (&self.lattice, facts.iter().find(|fact| !fact.is_none() && fact.seq().is_err())) {
                (Some(lattice), Some(other)) => {
                    let class = &machine.class_of(other).name;
                    usage(format!("{} must return a {lattice} as a fact, but returned {class}", blamed()))
                }
                _ => Ok(facts),
            }
        });
        checked.map_err(|fault| fault.at(ir.op(op).offset.get()).note(None, format!("in the analysis '{}'", self.name)))
    }
}
