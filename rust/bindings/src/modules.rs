//! Reading, verifying, copying and printing whole modules.

use crate::errors::{OrRaise, Said};
use crate::handles::{Handle, Item};
use crate::job::PythonRunner;
use crate::session::{Session, new_module};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rewright_attrs::Source;
use rewright_ir::{Mapping, ValueId, usage};
use rewright_job::{Module, ReadOptions, display_name, read_source};
use rewright_verify::verify as verify_op;
use rewright_vm::Val;
use rewright_write::{Output, PrintOptions};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

fn parse_source(py: Python<'_>, source: Arc<Source>, allow_unregistered: bool) -> PyResult<Bound<'_, PyAny>> {
    let options = ReadOptions { allow_unregistered, ..Default::default() };
    let module = Module::read(&mut PythonRunner::without_passes(py), source, options).or_raise(py)?;
    Handle::make(py, &module.ir, Item::Op(module.top))
}

#[pyfunction]
pub fn parse<'py>(
    py: Python<'py>,
    data: &[u8],
    name: String,
    allow_unregistered: bool,
    first_line: u32,
) -> PyResult<Bound<'py, PyAny>> {
    parse_source(py, Source::new(name, data, first_line), allow_unregistered)
}

/// The path `-` is standard input.
#[pyfunction]
pub fn parse_file(py: Python<'_>, path: PathBuf, allow_unregistered: bool) -> PyResult<Bound<'_, PyAny>> {
    parse_source(py, py.detach(|| read_source(&path, &display_name(&path))).or_raise(py)?, allow_unregistered)
}

#[pyfunction]
pub fn verify(py: Python<'_>, op: &Handle) -> PyResult<()> {
    let (ir, item) = op.parts()?;
    Session::on(py, ir)?.run_detached(|machine| verify_op(machine, machine.live_op(&item.into())?))
}

#[pyfunction]
pub fn copy<'py>(py: Python<'py>, module: &Handle) -> PyResult<Bound<'py, PyAny>> {
    let (ir, item) = module.parts()?;
    let twin = new_module(ir.source.clone());
    let top = Session::on(py, ir)?.run_detached(|machine| {
        let op = machine.live_op(&item.into())?;
        if ir.op(op).block.get().is_some() {
            return usage("`copy` takes a whole module; for one op there is `clone`");
        }
        twin.other_resources.lock().clone_from(&ir.other_resources.lock());
        twin.has_later_spelling.store(ir.has_later_spelling.load(Relaxed), Relaxed);
        let mut editor = twin.parked.lock();
        Ok(editor.get_or_insert_default().copy(ir, op, &twin, &mut Mapping::default(), |_| Default::default()))
    })?;
    Handle::make(py, &twin, Item::Op(top))
}

fn print(py: Python<'_>, op: &Handle, options: PrintOptions, output: Output) -> PyResult<Output> {
    let (ir, item) = op.parts()?;
    Session::on(py, ir)?
        .run_detached(|machine| rewright_write::write(machine, machine.live_op(&item.into())?, options, output))
}

#[pyfunction]
#[pyo3(signature = (op, generic=false, locations=false, local_scope=false, elide=None))]
pub fn to_text(
    py: Python<'_>,
    op: &Handle,
    generic: bool,
    locations: bool,
    local_scope: bool,
    elide: Option<u64>,
) -> PyResult<String> {
    let attempt = |generic| {
        let options = PrintOptions { generic, locations, local_scope, elide, ..Default::default() };
        print(py, op, options, Output::Memory(Vec::new()))
    };
    // A custom form may rely on what the verifier checks. The generic one can show any op.
    let output = attempt(generic).or_else(|failure| {
        let is_invalid = failure.is_instance_of::<PyException>(py) && verify(py, op).is_err();
        if is_invalid { attempt(true) } else { Err(failure) }
    });
    Ok(match output? {
        Output::Memory(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Output::Stream(_) => String::new(),
    })
}

#[pyfunction]
pub fn to_bytecode<'py>(py: Python<'py>, module: &Handle) -> PyResult<Bound<'py, PyBytes>> {
    let (ir, item) = module.parts()?;
    let encoded = Session::on(py, ir)?.run_detached(|machine| {
        let op = machine.live_op(&item.into())?;
        if ir.op(op).block.get().is_some() {
            return usage("`to_bytecode` takes a whole module");
        }
        verify_op(machine, op).and_then(|()| rewright_bytecode::write(machine, op))
    })?;
    PyBytes::new_with(py, encoded.size(), |mut bytes| Ok(encoded.write_to(&mut bytes)?))
}

/// A line of text, and the values that it defines, with their names.
type Line<'py> = (String, Vec<(Bound<'py, PyAny>, String)>);

/// The text of an op, line by line. An op's line also lists the arguments that its regions start with.
#[pyfunction]
pub fn outline<'py>(py: Python<'py>, op: &Handle, elide: Option<u64>) -> PyResult<Vec<Line<'py>>> {
    let options = PrintOptions { elide, marked: true, ..Default::default() };
    let Output::Memory(bytes) = print(py, op, options, Output::Memory(Vec::new()))? else { return Ok(Vec::new()) };
    let ir = op.parts()?.0;
    let read = |marked: &str| {
        let mut line = Line::default();
        for (index, piece) in marked.split(rewright_write::MARK).enumerate() {
            match piece.split_once(' ').filter(|_| index % 2 == 1).map(|(id, name)| (id.parse(), name)) {
                Some((Ok(id), name)) if id < ir.value_count() => {
                    line.1.push((Handle::make(py, ir, Item::Value(ValueId(id)))?, name.into()));
                }
                _ => line.0 += piece,
            }
        }
        Ok(line)
    };
    String::from_utf8_lossy(&bytes).lines().map(read).collect()
}

#[pyfunction]
pub fn diagnostic(op: &Bound<'_, Handle>, message: &str, severity: &str) -> PyResult<Said> {
    let (ir, item) = op.get().parts()?;
    Session::on(op.py(), ir)?
        .run(|machine| machine.diagnostic(Val::from(item).op()?, message, &severity.into()))
        .map(Said)
}

#[pyfunction]
pub fn set_threads(count: usize) {
    rewright_vm::set_threads(count);
}
