//! The driver, CSE, and staged functions over many ops.

use crate::convert::{to_python, to_val};
use crate::host::{attached, call_back};
use crate::registry::{function_of, python_class};
use crate::session::{Busy, NO_MODULE, Session};
use pyo3::prelude::*;
use rewright_ir::{Ir, OpId, Res};
use rewright_rewrite::{Event, Plan, Rule};
use rewright_vm::{Class, Frozen, Machine, Val};
use std::sync::Arc;

/// Runs `work` on a sequence of ops of one module.
pub fn on_roots<'py, T>(
    roots: &Bound<'py, PyAny>,
    work: impl FnOnce(&Session<'py, '_>, &[OpId]) -> PyResult<T>,
) -> PyResult<T> {
    let mut module = None;
    let given = to_val(roots, &mut module)?;
    let session = Session::on(roots.py(), module.as_ref().unwrap_or(&NO_MODULE))?;
    let roots: Vec<OpId> = session.run(|machine| given.each(|root| machine.live_op(root)))?;
    work(&session, &roots)
}

fn rules_for(select: &Py<PyAny>, class: &'static Class, ir: &Arc<Ir>) -> Res<Vec<Rule>> {
    let chosen = attached(|py| to_val(&select.bind(py).call1((python_class(py, class)?,))?, &mut Some(ir.clone())))?;
    chosen.each(|rule| {
        let [index, function, name, staged, commute, options] = rule.parts()?;
        let options = options.each(|option| Ok(option.freeze()))?;
        Ok(Rule {
            index: index.natural()?,
            function: function.function()?,
            name: rewright_ir::immortal(name.text()?).as_str().unwrap_or_default(),
            staged: staged.truth()?,
            commute: commute.truth()?,
            options,
        })
    })
}

fn report(observer: &Py<PyAny>, machine: &mut Machine, rule: Option<u32>, op: OpId, event: Event) -> Res<()> {
    let (name, detail) = match event {
        Event::Trying => ("trying", Val::None),
        Event::Failed(None) => ("failed", Val::None),
        Event::Failed(Some((function, at))) => {
            ("failed", Val::tuple([function.file.as_str().into(), Val::from(function.code()?.lines[at as usize])]))
        }
        Event::Applied(built) => ("applied", Val::tuple(built.iter().copied())),
    };
    call_back(machine, observer, &[name.into(), rule.into(), op.into(), detail]).map(drop)
}

/// Returns the tries, firings and seconds of folding, and then of each rule by its index.
#[pyfunction]
pub fn drive(
    roots: &Bound<'_, PyAny>,
    select: Py<PyAny>,
    observer: Option<Py<PyAny>>,
    tidy: bool,
    may_share: bool,
    timed: bool,
    rewrites_per_op: u64,
) -> PyResult<Vec<(u64, u64, f64)>> {
    on_roots(roots, |session, roots| {
        let ir = session.ir;
        let rules = |class| rules_for(&select, class, ir);
        let watch = observer.as_ref().map(|observer| {
            move |machine: &mut Machine, rule, op, event: Event| report(observer, machine, rule, op, event)
        });
        let plan = Plan {
            rules: &rules,
            observer: watch.as_ref().map(|watch| watch as _),
            tidy,
            may_share,
            timed,
            rewrites_per_op,
        };
        let tallies = session.run_detached(|machine| rewright_rewrite::drive(machine, roots, &plan))?;
        Ok(tallies.iter().map(|tally| (tally.tries, tally.firings, tally.time.as_secs_f64())).collect())
    })
}

#[pyfunction]
pub fn cse(roots: &Bound<'_, PyAny>) -> PyResult<()> {
    on_roots(roots, |session, roots| session.run_detached(|machine| rewright_rewrite::cse(machine, roots)))
}

/// Calls a staged function on each root and each isolated op under one. Returns the ops and the results but None.
#[pyfunction]
pub fn each<'py>(
    roots: &Bound<'py, PyAny>,
    function: &Bound<'py, PyAny>,
    arguments: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, _busy, function) = (roots.py(), Busy::new(roots.py()), function_of(function)?);
    on_roots(roots, |session, roots| {
        let arguments = to_val(arguments, &mut Some(session.ir.clone()))?.freeze();
        let call = |machine: &mut Machine, results: &mut Vec<(OpId, Frozen)>, unit: OpId| {
            let all: Vec<Val> = [unit.into()].into_iter().chain(arguments.thaw().items()?).collect();
            let result = machine.call(function, &all).map_err(|fault| fault.at(machine.ir.op(unit).offset.get()))?;
            results.extend((!result.is_none()).then(|| (unit, result.freeze())));
            Ok(())
        };
        let mut results =
            session.run_detached(|machine| machine.for_each_unit(roots, true, |_| Vec::new(), call))?.concat();
        results.sort_by_key(|result| session.ir.op(result.0).offset.get());
        to_python(
            py,
            &Val::list(results.iter().map(|(unit, result)| Val::tuple([(*unit).into(), result.thaw()]))),
            session.ir,
        )
    })
}
