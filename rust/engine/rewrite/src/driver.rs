//! The greedy driver: applies rules until none matches, and revisits whatever an edit touched.

use crate::rules::{Candidate, Context, Rule, Shortlist, context_of, shortlist};
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use rewright_ir::{FRESH, Fault, Ir, NESTED, OpId, QUEUED, Res, SHARED, Traits, invalid};
use rewright_vm::schema::{Role, Schema};
use rewright_vm::{Class, Function, Machine, Val};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub enum Event<'e> {
    Trying,
    /// With the guard that failed.
    Failed(Option<(&'static Function, u32)>),
    /// With the ops that were built.
    Applied(&'e [OpId]),
}

/// Hears of each attempt: the rule's index, or none for a fold, and the root.
pub type Observer<'p> = &'p (dyn Fn(&mut Machine, Option<u32>, OpId, Event) -> Res<()> + Sync);

pub struct Plan<'p> {
    /// The rules for one kind of op, in the order to try them.
    pub rules: &'p (dyn Fn(&'static Class) -> Res<Vec<Rule>> + Sync),
    pub observer: Option<Observer<'p>>,
    /// Whether to fold, share constants and remove dead code.
    pub tidy: bool,
    pub may_share: bool,
    pub timed: bool,
    /// How many rewrites a function may have for each of its ops, beyond a fixed allowance.
    pub rewrites_per_op: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub tries: u64,
    pub firings: u64,
    pub time: Duration,
}

type Candidates = Arc<[Candidate]>;
type Shortlists = HashMap<Context, Shortlist>;

struct Driver<'d> {
    plan: &'d Plan<'d>,
    shared: &'d Mutex<HashMap<u32, Candidates>>,
    shortlists: Shortlists,
    /// By rule, with folding first.
    tallies: Vec<Tally>,
    worklist: Vec<OpId>,
    /// The ops that have a region of several blocks.
    branching: Vec<OpId>,
    budget: u64,
    recent: VecDeque<&'static Function>,
    unit: OpId,
}

/// Rewrites what is inside the roots. Returns what folding did, and then each rule by its index.
pub fn drive(machine: &mut Machine, roots: &[OpId], plan: &Plan) -> Res<Vec<Tally>> {
    if machine.editor.listening {
        return rewright_ir::usage("rules cannot be applied from inside a rule");
    }
    let shared = Mutex::default();
    let start = |_: &mut Machine| Driver {
        plan,
        shared: &shared,
        shortlists: HashMap::default(),
        tallies: Vec::new(),
        worklist: Vec::new(),
        branching: Vec::new(),
        budget: 0,
        recent: VecDeque::new(),
        unit: OpId::NONE,
    };
    let drivers =
        machine.for_each_unit(roots, plan.may_share, start, |machine, driver, unit| driver.run(machine, unit))?;
    let mut totals = vec![Tally::default(); drivers.iter().map(|driver| driver.tallies.len()).max().unwrap_or(0)];
    for (total, tally) in drivers.iter().flat_map(|driver| driver.tallies.iter().enumerate()) {
        let total = &mut totals[total];
        *total = Tally {
            tries: total.tries + tally.tries,
            firings: total.firings + tally.firings,
            time: total.time + tally.time,
        };
    }
    Ok(totals)
}

impl Driver<'_> {
    fn run(&mut self, machine: &mut Machine, unit: OpId) -> Res<()> {
        let ir: &Ir = machine.ir;
        let outer_origin = machine.editor.origin;
        self.unit = unit;
        machine.editor.listening = true;
        machine.editor.constants.reset(if self.plan.tidy { unit } else { OpId::NONE });
        let mut shortlists = std::mem::take(&mut self.shortlists);
        let result = self.settle(machine, &mut shortlists);
        self.shortlists = shortlists;
        let editor = &mut machine.editor;
        self.worklist.drain(..).for_each(|op| ir.op(op).mark(QUEUED, false));
        editor.created.drain(..).for_each(|op| ir.op(op).mark(FRESH, false));
        editor.touched.clear();
        editor.erased.clear();
        editor.constants.reset(OpId::NONE);
        (editor.listening, editor.origin, editor.rule) = (false, outer_origin, 0);
        result
    }

    fn settle(&mut self, machine: &mut Machine, shortlists: &mut Shortlists) -> Res<()> {
        let ir: &Ir = machine.ir;
        self.branching.push(self.unit);
        for op in ir.walk_where(self.unit, |op| !ir.is(op, Traits::ISOLATED | Traits::FIXED_BODY)) {
            ir.op(op).mark(QUEUED, true);
            ir.op(op).mark(SHARED, false);
            self.worklist.push(op);
            if ir.op(op).has(NESTED) && !ir.is(op, Traits::ISOLATED) {
                self.branching.push(op);
            }
        }
        self.budget = (self.worklist.len() as u64 + 100).saturating_mul(self.plan.rewrites_per_op);
        if self.plan.tidy {
            for index in 0..self.worklist.len() {
                let op = self.worklist[index];
                if ir.is(op, Traits::CONSTANT) {
                    machine.editor.share(ir, op);
                }
            }
        }
        self.worklist.reverse();
        loop {
            if self.plan.tidy {
                self.remove_unreachable(machine);
            }
            self.absorb(machine);
            if self.worklist.is_empty() {
                return Ok(());
            }
            while let Some(op) = self.worklist.pop() {
                ir.op(op).mark(QUEUED, false);
                if ir.is_erased(op) {
                    machine.editor.recycle(ir, op);
                    continue;
                }
                machine.tick()?;
                self.visit(machine, op, shortlists)?;
                self.absorb(machine);
            }
        }
    }

    /// Queues what the last step touched, in program order where that is known.
    #[inline]
    fn absorb(&mut self, machine: &mut Machine) {
        let (ir, editor): (&Ir, _) = (machine.ir, &mut machine.editor);
        if editor.touched.is_empty() && editor.created.is_empty() && editor.erased.is_empty() {
            return;
        }
        for op in editor.touched.drain(..).chain(editor.created.drain(..).rev()) {
            let record = ir.op(op);
            record.mark(FRESH, false);
            if !record.has(QUEUED | rewright_ir::ERASED) && self.is_inside(ir, op) {
                record.mark(QUEUED, true);
                self.worklist.push(op);
            }
        }
        while let Some(op) = editor.erased.pop() {
            editor.recycle(ir, op);
        }
    }

    #[inline]
    fn is_inside(&self, ir: &Ir, op: OpId) -> bool {
        let parent = ir.parent(op);
        parent == self.unit
            || (!ir.is(parent, Traits::FIXED_BODY) && ir.ancestors(parent).any(|outer| outer == self.unit))
    }

    fn remove_unreachable(&mut self, machine: &mut Machine) {
        let ir: &Ir = machine.ir;
        let mut seen = HashSet::default();
        for op in self.branching.drain(..).filter(|&op| !ir.is_erased(op) && seen.insert(op)) {
            for region in ir.regions(op).filter(|&region| ir.region(region).first.get() != ir.region(region).last.get())
            {
                let reachable: HashSet<_> = ir.reachable_blocks(region).into_iter().collect();
                let dead: Vec<_> = ir.blocks_in(region).filter(|block| !reachable.contains(block)).collect();
                // The blocks of an unknown op may be entered in ways that we cannot see.
                if !ir.is(op, Traits::UNREGISTERED) {
                    dead.into_iter().for_each(|block| machine.editor.erase_block(ir, block));
                }
            }
        }
    }

    #[inline]
    fn visit(&mut self, machine: &mut Machine, op: OpId, shortlists: &mut Shortlists) -> Res<()> {
        let ir: &Ir = machine.ir;
        let def = ir.def(op);
        let is_constant = |value| ir.is(ir.definer(value), Traits::CONSTANT);
        let commutes = def.traits.any(Traits::COMMUTATIVE) && ir.count(op, Role::Operand) >= 2;
        machine.editor.rule = 0;
        if self.plan.tidy {
            if ir.is_dead(op) {
                machine.editor.erase(ir, op);
                return Ok(());
            }
            if def.traits.any(Traits::CONSTANT) {
                machine.editor.share(ir, op);
                if ir.is_erased(op) {
                    return Ok(());
                }
            } else if let Some(meaning) = def.hooks.meaning
                && ir.operands(op).all(is_constant)
                && self.attempt(machine, op, None, meaning)?
            {
                return Ok(());
            } else if commutes && is_constant(ir.operand(op, 0)) && !is_constant(ir.operand(op, 1)) {
                machine.editor.swap_operands(ir, op);
                machine.editor.keeps_meaning = true;
                machine.editor.modified(ir, op);
                machine.editor.keeps_meaning = false;
            }
        }
        let context = context_of(ir, op);
        let rules = match shortlists.get(&context) {
            Some(known) => known,
            None => {
                let new = shortlist(
                    &self.load(def.class)?,
                    context,
                    commutes,
                    self.plan.observer.is_some() || !rewright_ir::caches_are_on(),
                );
                shortlists.entry(context).or_insert(new)
            }
        };
        for (rule, swapped) in rules {
            if *swapped {
                machine.editor.swap_operands(ir, op);
            }
            if self.attempt(machine, op, Some(rule), rule.function)? {
                break;
            } else if *swapped {
                machine.editor.swap_operands(ir, op);
            }
        }
        Ok(())
    }

    #[cold]
    fn load(&self, class: &'static Class) -> Res<Candidates> {
        if let Some(known) = self.shared.lock().get(&class.id) {
            return Ok(known.clone());
        }
        let candidates =
            (self.plan.rules)(class)?.into_iter().map(|rule| Candidate::new(rule, class)).collect::<Res<_>>()?;
        Ok(self.shared.lock().entry(class.id).or_insert(candidates).clone())
    }

    #[inline(always)]
    fn tell(&self, machine: &mut Machine, rule: Option<&Rule>, op: OpId, event: Event) -> Res<()> {
        self.plan.observer.map_or(Ok(()), |observer| observer(machine, rule.map(|rule| rule.index), op, event))
    }

    /// Tries a rule, or without one a fold. Returns whether the IR changed.
    fn attempt(
        &mut self,
        machine: &mut Machine,
        op: OpId,
        rule: Option<&Rule>,
        function: &'static Function,
    ) -> Res<bool> {
        let ir: &Ir = machine.ir;
        self.tell(machine, rule, op, Event::Trying)?;
        let (started, editor) = (self.plan.timed.then(Instant::now), &mut machine.editor);
        let (changes, created, touched, points) =
            (editor.changes, editor.created.len(), editor.touched.len(), editor.points.len());
        let record = ir.op(op);
        let (parent, branches) = (record.block.get(), record.has(NESTED));
        (editor.origin, editor.rule) = (record.origin(), function.id);
        editor.points.push((parent, op));
        let outcome = apply(machine, op, rule, function);
        machine.editor.points.truncate(points);
        let changed = machine.editor.changes != changes;
        if !changed && (machine.editor.created.len() > created || machine.editor.touched.len() > touched) {
            undo(machine, created, touched);
        }
        if let Err(fault @ Fault(Some(_))) = outcome {
            return Err(blame(fault, ir, op, function));
        }
        let index = rule.map_or(0, |rule| rule.index as usize + 1);
        if self.tallies.len() <= index {
            self.tallies.resize(index + 1, Tally::default());
        }
        let tally = &mut self.tallies[index];
        tally.tries += 1;
        tally.firings += u64::from(changed);
        if let Some(started) = started {
            tally.time += started.elapsed();
        }
        if !changed {
            let guard = machine.failed_guard.take();
            return self.tell(machine, rule, op, Event::Failed(guard)).map(|()| false);
        }
        if !ir.is_erased(op) {
            machine.editor.touched.push(op);
        }
        if branches {
            self.branching.push(ir.owner(parent));
        }
        if self.plan.observer.is_some() {
            let built: Vec<OpId> =
                machine.editor.created[created..].iter().copied().filter(|&op| !ir.is_erased(op)).collect();
            self.tell(machine, rule, op, Event::Applied(&built))?;
        }
        self.spend(ir, op, function).map(|()| true)
    }

    #[inline]
    fn spend(&mut self, ir: &Ir, op: OpId, function: &'static Function) -> Res<()> {
        const REMEMBERED: u64 = 64;
        if self.budget <= REMEMBERED {
            self.recent.push_back(function);
        }
        self.budget = self.budget.saturating_sub(1);
        if self.budget > 0 {
            return Ok(());
        }
        let mut culprits: Vec<&Function> = self.recent.drain(..).collect();
        culprits.sort_by_key(|function| function.id);
        culprits.dedup_by_key(|function| function.id);
        let mut names = culprits.iter().map(|function| rule_name(function)).collect::<Res<Vec<_>>>()?;
        names.sort();
        let message =
            format!("rewriting '{}' does not settle; these rules keep firing: {}", ir.name(op), names.join(", "));
        let way_out = "--trace shows each rewrite; if they do end, raise `rewrites_per_op`";
        invalid(message).map_err(|fault: Fault| fault.at(ir.op(op).offset.get()).note(None, way_out))
    }
}

fn name_of(function: &'static Function) -> &'static str {
    rewright_vm::context().rule_names.lock().get(&function.id).copied().unwrap_or("fold")
}

fn rule_name(function: &'static Function) -> Res<String> {
    let name = name_of(function);
    let line = function.code().ok().and_then(|code| code.lines.first().copied());
    Ok(format!("{} ({}{})", name, function.file, line.map_or(String::new(), |line| format!(":{line}"))))
}

#[inline]
fn apply(machine: &mut Machine, op: OpId, rule: Option<&Rule>, function: &'static Function) -> Res<()> {
    let replacement = match rule {
        None => machine.fold(op, function)?,
        Some(rule) => {
            let mut frame = machine.new_frame();
            frame.push(op.into());
            rule.options.iter().for_each(|option| frame.push(machine.thaw(option)));
            if rule.staged {
                machine.invoke(function, frame, &[])?
            } else {
                rewright_vm::context().host.call(machine, function, &frame)?
            }
        }
    };
    if replacement.is_none() { Ok(()) } else { substitute(machine, op, &replacement) }
}

#[inline(never)]
fn substitute(machine: &mut Machine, op: OpId, replacement: &Val) -> Res<()> {
    if matches!(*replacement, Val::Op(same) if same == op) {
        return Ok(());
    }
    let (ir, values): (&Ir, _) = (machine.ir, machine.replacements(replacement)?);
    machine.live_op(&op.into())?;
    // In a graph region an op can be its own operand.
    if values.iter().any(|&value| ir.definer(value) == op) {
        return Ok(());
    }
    if let Some((old, &new)) = ir.results(op).zip(&values).find(|&(old, &new)| ir.ty(old) != ir.ty(new)) {
        return rewright_ir::usage(format!(
            "a result of type {} cannot be replaced by a value of type {}",
            ir.ty(old),
            ir.ty(new)
        ));
    }
    machine.editor.keeps_meaning = true;
    let result = machine.replace(op, &values);
    machine.editor.keeps_meaning = false;
    result
}

/// Removes the ops that a rule built before it gave up.
#[inline(never)]
fn undo(machine: &mut Machine, created: usize, touched: usize) {
    let (ir, editor): (&Ir, _) = (machine.ir, &mut machine.editor);
    for index in (created..editor.created.len()).rev() {
        let op = editor.created[index];
        if !ir.is_erased(op) {
            editor.erase(ir, op);
        }
    }
    editor.created.truncate(created);
    editor.touched.truncate(touched);
}

#[cold]
fn blame(fault: Fault, ir: &Ir, op: OpId, function: &'static Function) -> Fault {
    let name = name_of(function);
    fault.at(ir.op(op).offset.get()).note(None, format!("while '{name}' was applied to '{}'", ir.name(op)))
}
