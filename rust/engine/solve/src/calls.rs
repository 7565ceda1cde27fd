//! Who calls whom, inside one op.

use foldhash::{HashMap, HashSet};
use rewright_attrs::{Attr, Data};
use rewright_ir::{Ir, OpId, Res, Traits, ValueId};
use rewright_vm::{Machine, MemberName, Val};

/// The members of calls and functions that are asked for.
pub const MEMBERS: [&str; 3] = ["called_function", "call_arguments", "is_private"];

/// The calls that can be followed: each names a function whose body is there, and agrees with it on types.
#[derive(Default)]
pub struct Calls {
    pub root: OpId,
    callees: HashMap<OpId, OpId>,
    /// By function, in the order of the text.
    callers: HashMap<OpId, Vec<OpId>>,
    /// The private functions that have calls, and that nothing else refers to.
    pub closed: Vec<OpId>,
    closed_set: HashSet<OpId>,
    /// The isolated ops that calls connect, and the place of each one's group.
    groups: Vec<Vec<OpId>>,
    group_places: HashMap<OpId, usize>,
    /// Each function's attributes, and whether it has a body.
    headings: HashMap<OpId, (Vec<Attr>, bool)>,
    /// Those of the functions that have a body.
    names: HashSet<Attr>,
}

/// The nearest isolated op at or around an op.
pub fn unit_of(ir: &Ir, op: OpId) -> OpId {
    ir.ancestors(op).find(|&op| ir.is(op, Traits::ISOLATED)).unwrap_or(op)
}

/// The arguments of a function's body.
pub fn parameters(ir: &Ir, function: OpId) -> impl ExactSizeIterator<Item = ValueId> + '_ {
    ir.arguments(ir.region(ir.regions(function).next().unwrap_or_default()).first.get())
}

fn exits(ir: &Ir, function: OpId) -> impl Iterator<Item = OpId> + '_ {
    ir.blocks_in(ir.regions(function).next().unwrap_or_default()).map(|block| ir.block(block).last.get())
}

fn heading(ir: &Ir, function: OpId) -> (Vec<Attr>, bool) {
    (ir.slots(function).chain([ir.op(function).attrs.get()]).collect(), exits(ir, function).next().is_some())
}

/// Every name that an op refers to, in whichever symbol table.
fn names_in(ir: &Ir, op: OpId) -> Vec<Attr> {
    let path = |reference: Attr| if let Data::Symbol(path) = reference.data() { path.to_vec() } else { Vec::new() };
    ir.symbol_references(op).into_iter().flat_map(path).collect()
}

/// What a function returns, if it has a body whose ways out are all known. The inner None is for one without a return.
fn result_types(ir: &Ir, function: OpId) -> Option<Option<Vec<Attr>>> {
    exits(ir, function).next()?;
    let types = |exit| ir.operands(exit).map(|value| ir.ty(value)).collect();
    exits(ir, function)
        .all(|exit| ir.is(exit, Traits::RETURN | Traits::BRANCH))
        .then(|| exits(ir, function).find(|&exit| ir.is(exit, Traits::RETURN)).map(types))
}

impl Calls {
    pub fn inside(machine: &mut Machine, root: OpId) -> Res<Calls> {
        let (ir, [called_function, call_arguments, _]): (&Ir, _) = (machine.ir, MEMBERS.map(MemberName::new));
        let mut calls = Calls { root, ..Calls::default() };
        let ops: Vec<OpId> = ir.walk(root).filter(|&op| ir.is(op, Traits::FUNCTION | Traits::CALL)).collect();
        let mut results = HashMap::default();
        for &function in ops.iter().filter(|&&op| ir.is(op, Traits::FUNCTION)) {
            let heading = heading(ir, function);
            calls.names.extend(heading.1.then(|| ir.symbol_name(function)));
            calls.headings.insert(function, heading);
            results.extend(result_types(ir, function).map(|types| (function, types)));
        }
        for &call in ops.iter().filter(|&&op| ir.is(op, Traits::CALL) && !ir.op(op).has(rewright_ir::NESTED)) {
            let callee = machine.try_method(called_function, &[call.into()])?.unwrap_or_default();
            let callee = callee.optional(Val::op)?.unwrap_or_default();
            let Some(returned) = results.get(&callee) else { continue };
            let arguments = machine.try_method(call_arguments, &[call.into()])?.unwrap_or_default();
            let (arguments, ty) = (machine.live_values(&arguments)?, |value| ir.ty(value));
            let first = ir.operands(call).len().saturating_sub(arguments.len());
            if ir.operands(call).skip(first).eq(arguments.iter().copied())
                && arguments.into_iter().map(ty).eq(parameters(ir, callee).map(ty))
                && returned.as_ref().is_none_or(|types| ir.results(call).map(ty).eq(types.iter().copied()))
            {
                calls.callees.insert(call, callee);
                calls.callers.entry(callee).or_default().push(call);
            }
        }
        calls.find_closed(machine, &ops)?;
        calls.find_groups(ir, &ops);
        Ok(calls)
    }

    fn find_closed(&mut self, machine: &mut Machine, ops: &[OpId]) -> Res<()> {
        let (ir, is_private): (&Ir, _) = (machine.ir, MemberName::new(MEMBERS[2]));
        for &function in ops.iter().filter(|op| self.callers.contains_key(op)) {
            if machine.member(is_private.of(ir.op(function).class())?, &function.into(), is_private)?.truth()? {
                self.closed.push(function);
            }
        }
        if self.closed.is_empty() {
            return Ok(());
        }
        // Going by the name alone is safe even where an unknown op may or may not be a symbol table.
        let mut escaping = HashSet::default();
        for op in ir.walk(self.root).chain([self.root]) {
            let mut names = names_in(ir, op);
            let callee = self.callee(op).map(|callee| ir.symbol_name(callee));
            if let Some(position) = names.iter().position(|&name| Some(name) == callee) {
                names.swap_remove(position);
            }
            escaping.extend(names);
        }
        self.closed.retain(|&function| !escaping.contains(&ir.symbol_name(function)));
        self.closed_set = self.closed.iter().copied().collect();
        Ok(())
    }

    fn find_groups(&mut self, ir: &Ir, ops: &[OpId]) {
        let mut neighbours: HashMap<OpId, Vec<OpId>> = HashMap::default();
        for (call, callee) in ops.iter().filter_map(|&op| Some((op, self.callee(op)?))) {
            let caller = unit_of(ir, call);
            neighbours.entry(caller).or_default().push(callee);
            neighbours.entry(callee).or_default().push(caller);
        }
        for &function in ops {
            let (mut pending, mut group) = (vec![function], Vec::new());
            while let Some(unit) = pending.pop() {
                if let Some(more) = neighbours.remove(&unit) {
                    pending.extend(more);
                    group.push(unit);
                    self.group_places.insert(unit, self.groups.len());
                }
            }
            self.groups.extend((!group.is_empty()).then_some(group));
        }
    }

    #[inline]
    pub fn callee(&self, call: OpId) -> Option<OpId> {
        self.callees.get(&call).copied()
    }

    pub fn callers(&self, function: OpId) -> &[OpId] {
        self.callers.get(&function).map_or(&[], |calls| calls)
    }

    pub fn is_closed(&self, function: OpId) -> bool {
        self.closed_set.contains(&function)
    }

    /// The function that an op returns from, if that has calls.
    #[inline]
    pub fn left_by(&self, ir: &Ir, op: OpId) -> Option<OpId> {
        ir.is(op, Traits::RETURN).then(|| ir.parent(op)).filter(|function| self.callers.contains_key(function))
    }

    /// Whether facts pass from this op to another function.
    pub fn crosses(&self, ir: &Ir, op: OpId) -> bool {
        self.callee(op).or(self.left_by(ir, op)).is_some()
    }

    /// The units that must be solved together with this one, which is among them.
    pub fn group<'a>(&'a self, unit: &'a OpId) -> &'a [OpId] {
        self.group_places.get(unit).map_or(std::slice::from_ref(unit), |&place| &self.groups[place])
    }

    /// Whether an op that was made or changed may alter any of this.
    pub fn is_outdated_by(&self, ir: &Ir, op: OpId) -> bool {
        let names = names_in(ir, op);
        self.callees.contains_key(&op)
            || names.iter().any(|name| self.names.contains(name))
            || (ir.is(op, Traits::CALL) && names.is_empty())
            || (ir.is(op, Traits::FUNCTION) && self.headings.get(&op) != Some(&heading(ir, op)))
            || (ir.op(op).next.get().is_none() && self.callers.contains_key(&ir.parent(op)))
    }

    pub fn attributes(&self, visit: &mut dyn FnMut(Attr)) {
        self.headings.values().flat_map(|heading| &heading.0).for_each(|&attr| visit(attr));
    }
}

/// For each function whose calls are all known, those calls.
pub fn known_calls(machine: &mut Machine, root: OpId) -> Res<Val> {
    let calls = Calls::inside(machine, root)?;
    let entry = |&function: &OpId| (function.into(), Val::tuple(calls.callers(function).iter().copied()));
    Ok(Val::mapping(rewright_vm::builtin::DICT, calls.closed.iter().map(entry)))
}
