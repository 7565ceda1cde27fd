//! One try of a rule or a fold on one op, and what it costs of the budget.

use crate::driver::Driver;
use crate::plan::{Event, Rule, Tally};
use rewright_ir::{Fault, Ir, NESTED, OpId, Res, invalid};
use rewright_vm::{Function, Machine, Val};
use std::time::Instant;

impl Driver<'_> {
    #[inline(always)]
    fn tell(&self, machine: &mut Machine, rule: Option<&Rule>, op: OpId, event: Event) -> Res<()> {
        self.plan.observer.map_or(Ok(()), |observer| observer(machine, rule.map(|rule| rule.number), op, event))
    }

    /// Tries a rule, or without one a fold. Returns whether the IR changed.
    pub fn attempt(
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
        let index = rule.map_or(0, |rule| rule.tally);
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
        self.rewrites += 1;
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
