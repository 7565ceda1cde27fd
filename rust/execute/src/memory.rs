//! Memory that the host owns, and that both sides read and write.

// With iterators, the loops here are not reduced to single loads and stores.
#![allow(clippy::needless_range_loop)]

use crate::format::Format;
use crate::frame::Lane;
use std::cell::Cell;

pub trait Bytes {
    fn cells(&self) -> &[Cell<u8>];
}

/// A memref. Its numbers are in the machine's own byte order.
pub struct View<B> {
    pub shape: Vec<usize>,
    /// For each lane, row-major, an `i64`: the number of its cell.
    pub positions: B,
    /// Cells of `cell_size` bytes, which hold what a register would.
    pub data: B,
    pub cell_size: usize,
    /// For each cell, a `u32`: the origin of its poison, or 0.
    pub poison: B,
    /// One byte, which is 0 once the memory is freed.
    pub is_live: B,
    /// Whether each cell holds an `i8`, and a lane is spread over adjacent ones, the lowest first.
    pub is_bytewise: bool,
}

#[inline(always)]
fn get<const N: usize>(bytes: &impl Bytes, index: usize) -> [u8; N] {
    let cells = &bytes.cells()[index * N..][..N];
    let mut value = [0; N];
    for at in 0..N {
        value[at] = cells[at].get();
    }
    value
}

#[inline(always)]
fn set<const N: usize>(bytes: &impl Bytes, index: usize, value: [u8; N]) {
    let cells = &bytes.cells()[index * N..][..N];
    for at in 0..N {
        cells[at].set(value[at]);
    }
}

impl<B: Bytes> View<B> {
    /// The cell at these indices, or None if to reach it is undefined behaviour.
    #[inline(always)]
    pub(crate) fn locate(&self, registers: &[Lane], indices: &[u32]) -> Option<usize> {
        if indices.len() != self.shape.len() || get(&self.is_live, 0) == [0] {
            return None;
        }
        let mut lane = 0;
        for axis in 0..indices.len() {
            let (index, size) = (registers[indices[axis] as usize], self.shape[axis]);
            if index.poison != 0 || index.bits as u64 >= size as u64 {
                return None;
            }
            lane = lane * size + index.bits as usize;
        }
        Some(i64::from_ne_bytes(get(&self.positions, lane)) as usize)
    }

    #[inline(always)]
    pub(crate) fn load(&self, cell: usize, format: Format) -> Lane {
        if self.is_bytewise { self.load_bytes(cell, format) } else { self.read(cell) }
    }

    #[inline(always)]
    pub(crate) fn store(&self, cell: usize, format: Format, lane: Lane) {
        if self.is_bytewise { self.store_bytes(cell, format, lane) } else { self.write(cell, lane) }
    }

    fn load_bytes(&self, first: usize, format: Format) -> Lane {
        let mut lane = Lane::default();
        for at in 0..usize::from(format.width().0.div_ceil(8)) {
            let byte = self.read(first + at);
            lane = Lane { bits: lane.bits | (byte.bits & 0xFF) << (8 * at), poison: lane.poison.max(byte.poison) };
        }
        Lane { bits: format.with_bits(lane.bits), ..lane }
    }

    fn store_bytes(&self, first: usize, format: Format, lane: Lane) {
        let bits = format.width().unsigned(lane.bits);
        for at in 0..usize::from(format.width().0.div_ceil(8)) {
            self.write(first + at, Lane { bits: ((bits >> (8 * at)) as i8).into(), ..lane });
        }
    }

    #[inline(always)]
    fn read(&self, cell: usize) -> Lane {
        let bits = match self.cell_size {
            2 => u16::from_ne_bytes(get(&self.data, cell)).into(),
            4 => u32::from_ne_bytes(get(&self.data, cell)).into(),
            _ => i64::from_ne_bytes(get(&self.data, cell)),
        };
        Lane { bits, poison: u32::from_ne_bytes(get(&self.poison, cell)) }
    }

    #[inline(always)]
    fn write(&self, cell: usize, lane: Lane) {
        match self.cell_size {
            2 => set(&self.data, cell, (lane.bits as u16).to_ne_bytes()),
            4 => set(&self.data, cell, (lane.bits as u32).to_ne_bytes()),
            _ => set(&self.data, cell, lane.bits.to_ne_bytes()),
        }
        set(&self.poison, cell, lane.poison.to_ne_bytes());
    }
}
