//! The driver, CSE, and staged functions over many ops.

use crate::convert::{to_python, to_val};
use crate::host::call_back;
use crate::registry::function_of;
use crate::session::{Busy, NO_MODULE, Session};
use pyo3::prelude::*;
use rewright_ir::{OpId, Res};
use rewright_rewrite::{Event, Plan};
use rewright_vm::{Machine, Val};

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

/// A rule's number or none for folding, and its tries, firings and seconds.
type Totals = (Option<u32>, u64, u64, f64);

/// `plan` has the arguments of `Scope.apply`.
#[pyfunction]
pub fn drive(
    roots: &Bound<'_, PyAny>,
    plan: &Bound<'_, PyAny>,
    observer: Option<Py<PyAny>>,
    may_share: bool,
    timed: bool,
    eager: bool,
) -> PyResult<Vec<Totals>> {
    on_roots(roots, |session, roots| {
        let given = to_val(plan, &mut Some(session.ir.clone()))?;
        let mut plan = session.run(|_| Plan::read(given.parts()?.each_ref()))?;
        let watch = observer.as_ref().map(|observer| {
            move |machine: &mut Machine, rule, op, event: Event| report(observer, machine, rule, op, event)
        });
        (plan.may_share, plan.timed, plan.eager) = (may_share, timed, eager);
        plan.observer = watch.as_ref().map(|watch| watch as _);
        let tallies = session.run_detached(|machine| rewright_rewrite::drive(machine, roots, &plan))?;
        Ok(tallies.iter().map(|(rule, tally)| (*rule, tally.tries, tally.firings, tally.time.as_secs_f64())).collect())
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
        let results = session.run_detached(|machine| rewright_rewrite::each(machine, roots, function, &arguments))?;
        to_python(
            py,
            &Val::list(results.iter().map(|(unit, result)| Val::tuple([(*unit).into(), result.thaw()]))),
            session.ir,
        )
    })
}
