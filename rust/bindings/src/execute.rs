//! Register programs and their frames, for `semantics.running.native`.

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rewright_execute::{self as execute, Bytes, Lane, Object, Spelled, Stop, View};
use std::cell::Cell;
use std::sync::Arc;

/// A numpy array of bytes.
struct Shared(PyBuffer<u8>);

impl Shared {
    fn of(array: &Bound<'_, PyAny>) -> PyResult<Shared> {
        let buffer = PyBuffer::get(array)?;
        if buffer.readonly() || !buffer.is_c_contiguous() || buffer.buf_ptr().is_null() {
            return Err(PyValueError::new_err("memory must be contiguous and writable"));
        }
        Ok(Shared(buffer))
    }
}

impl Bytes for Shared {
    #[inline(always)]
    fn cells(&self) -> &[Cell<u8>] {
        // SAFETY: the buffer is contiguous and writable, and stays in place while it is held. Only the run that made
        // the array has it, and that run waits for `Frame::run`.
        unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), self.0.len_bytes()) }
    }
}

#[pyclass(frozen, module = "rewright._core")]
pub struct Program(Arc<execute::Program>);

#[pymethods]
impl Program {
    #[new]
    fn new(
        instructions: Vec<(PyBackedStr, PyBackedStr, u32, Vec<u32>)>,
        registers: Vec<(i64, u32)>,
        slots: usize,
        labels: Vec<u32>,
    ) -> PyResult<Program> {
        let registers = registers.into_iter().map(|(bits, poison)| Lane { bits, poison }).collect();
        let mut program = execute::Program::new(registers, slots, labels);
        for (name, formats, steps, operands) in &instructions {
            program.push(&Spelled { name, formats, steps: *steps, operands }).map_err(PyValueError::new_err)?;
        }
        Ok(Program(Arc::new(program)))
    }
}

/// The shape, the size of a cell, whether cells are bytes, and the arrays in the order of `View`'s fields.
type Layout<'py> = (Vec<usize>, usize, bool, [Bound<'py, PyAny>; 4]);

#[pyclass(module = "rewright._core")]
pub struct Frame(execute::Frame<Py<PyAny>, Shared>);

#[pymethods]
impl Frame {
    #[new]
    fn new(program: &Program, seed: u64) -> Frame {
        Frame(execute::Frame::new(program.0.clone(), seed))
    }

    /// Gives why it stopped, at which address, and the steps that it took.
    fn run(&mut self, address: usize, steps: u64) -> (&'static str, usize, u64) {
        let mut left = steps;
        self.0.address = address;
        let reason = match self.0.run(&mut left) {
            Stop::Host => "host",
            Stop::OutOfSteps => "steps",
            Stop::Pause => "pause",
        };
        (reason, self.0.address, steps - left)
    }

    fn lane(&self, register: usize) -> (i64, u32) {
        let Lane { bits, poison } = self.0.registers[register];
        (bits, poison)
    }

    fn set_lane(&mut self, register: usize, bits: i64, poison: u32) {
        self.0.registers[register] = Lane { bits, poison };
    }

    fn held(&self, py: Python<'_>, slot: usize) -> Option<Py<PyAny>> {
        self.0.slots[slot].as_ref().map(|object| object.handle.clone_ref(py))
    }

    fn hold(&mut self, slot: usize, handle: Py<PyAny>, layout: Option<Layout<'_>>) -> PyResult<()> {
        let view = layout.map(|(shape, cell_size, is_bytewise, arrays)| -> PyResult<_> {
            let [positions, data, poison, is_live] = arrays.each_ref().map(Shared::of);
            let (positions, data, poison, is_live) = (positions?, data?, poison?, is_live?);
            Ok(View { shape, positions, data, cell_size, poison, is_live, is_bytewise })
        });
        self.0.slots[slot] = Some(Arc::new(Object { handle, view: view.transpose()? }));
        Ok(())
    }
}
