//! Reading, verifying, copying and printing whole modules.

use crate::errors::error;
use crate::handles::{Handle, Item};
use crate::session::{Session, collect_garbage, new_module};
use pyo3::exceptions::PyException;
use pyo3::ffi;
use pyo3::prelude::*;
use rewright_attrs::Source;
use rewright_ir::{Diagnostic, Mapping, Severity, ValueId, usage};
use rewright_verify::verify as verify_op;
use rewright_write::{Output, PrintOptions};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

fn parse_source(py: Python<'_>, source: Arc<Source>, allow_unregistered: bool) -> PyResult<Bound<'_, PyAny>> {
    if let Some(cause) = rewright_read::not_text(&source.text) {
        return Err(error(py, "Error", &format!("{}: error: {cause}", source.name)));
    }
    collect_garbage(py);
    let ir = new_module(source);
    let top = Session::on(py, &ir)?.run_detached(|machine| {
        let top = rewright_read::read(machine, allow_unregistered)?;
        verify_op(machine, top).map(|()| top)
    })?;
    Handle::make(py, &ir, Item::Op(top))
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

#[pyfunction]
pub fn parse_file(py: Python<'_>, path: PathBuf, allow_unregistered: bool) -> PyResult<Bound<'_, PyAny>> {
    let text = py.detach(|| rewright_read::load(&std::fs::File::open(&path)?))?;
    parse_source(py, Source::new(path.to_string_lossy(), text, 1), allow_unregistered)
}

/// Reads through Python, which lets Ctrl-C end the wait for a pipe.
#[pyfunction]
pub fn parse_stream<'py>(
    file: &Bound<'py, PyAny>,
    name: String,
    allow_unregistered: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let mut text = Vec::new();
    loop {
        file.py().check_signals()?;
        match file.call_method1("read1", (1 << 18,))?.extract::<&[u8]>()? {
            [] => return parse_source(file.py(), Source::new(name, text, 1), allow_unregistered),
            piece => text.extend_from_slice(piece),
        }
    }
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
        let mut editor = twin.parked.lock();
        Ok(editor.get_or_insert_default().copy(ir, op, &twin, &mut Mapping::default(), |_| Default::default()))
    })?;
    Handle::make(py, &twin, Item::Op(top))
}

/// A binary file of Python's.
struct File(Py<PyAny>);

impl io::Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rewright_vm::outside(|| {
            Python::attach(|py| {
                let (start, length) = (bytes.as_ptr().cast_mut().cast(), bytes.len() as isize);
                // SAFETY: the view is read-only, and is released below, while the bytes still live.
                let view = unsafe {
                    Bound::from_owned_ptr_or_err(py, ffi::PyMemoryView_FromMemory(start, length, ffi::PyBUF_READ))
                }?;
                let written = self.0.call_method1(py, "write", (&view,));
                view.call_method0("release")?;
                written?.extract(py)
            })
        })?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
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
        let options = PrintOptions { generic, locations, local_scope, elide, marked: false };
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
#[pyo3(signature = (op, file, generic=false, locations=false, local_scope=false, elide=None))]
pub fn write(
    op: &Bound<'_, Handle>,
    file: Py<PyAny>,
    generic: bool,
    locations: bool,
    local_scope: bool,
    elide: Option<u64>,
) -> PyResult<()> {
    print(
        op.py(),
        op.get(),
        PrintOptions { generic, locations, local_scope, elide, marked: false },
        Output::Stream(Box::new(File(file))),
    )
    .map(drop)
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

/// The remarks made since the last call, as diagnostics in the order of the file.
#[pyfunction]
pub fn take_remarks(op: &Handle) -> PyResult<Vec<String>> {
    let ir = op.parts()?.0;
    let mut remarks = std::mem::take(&mut *ir.remarks.lock());
    remarks.sort();
    remarks.dedup();
    Ok(remarks
        .iter()
        .map(|(offset, text)| Diagnostic::at(&ir.source, Some(*offset), Severity::Remark, text).to_string())
        .collect())
}

#[pyfunction]
pub fn set_threads(count: usize) {
    rewright_vm::set_threads(count);
}
