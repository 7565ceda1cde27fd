//! The reader. Types and attributes are decoded when an op first needs them.

mod affine;
mod attributes;
mod builtin;
mod cursor;
mod ops;
mod resources;
mod tables;

use rewright_attrs::{Attr, Resource, fresh_distinct_ids};
use rewright_ir::{OpId, Origin, Res, invalid};
use rewright_vm::{Machine, with_faults_of_hooks};
use std::sync::atomic::Ordering::Relaxed;
use tables::Tables;

const AS_TEXT: &str = "have the tool that wrote this file write text, with --mlir-print-op-generic";

/// Reads the module's source, and returns its top op, which is not verified yet.
pub fn read(machine: &mut Machine, allow_unregistered: bool) -> Res<OpId> {
    let bytes = &machine.ir.source.text;
    let top = Tables::read(bytes).and_then(|tables| {
        machine.ir.has_later_spelling.store(tables.is_later, Relaxed);
        let mut decoder = Decoder {
            machine,
            tables: &tables,
            decoded: tables.entries.each_ref().map(|entries| vec![Attr::NONE; entries.len()]),
            resources: Vec::new(),
            distinct_ids: fresh_distinct_ids(),
            depth: 0,
            heaviest: (64 << 20) + 256 * bytes.len() as u64,
            copies_left: (64 << 20) + 32 * bytes.len() as u64,
        };
        decoder.read_resources()?;
        with_faults_of_hooks(|| ops::read(decoder, allow_unregistered))
    });
    machine.editor.origin = Origin::default();
    // No op has this position, so the error is placed at the file.
    top.map_err(|fault| fault.at(u32::MAX))
}

struct Decoder<'d, 'a> {
    machine: &'d mut Machine<'a>,
    tables: &'d Tables<'a>,
    /// Attributes, then types.
    decoded: [Vec<Attr>; 2],
    /// None for those of other dialects than `builtin`.
    resources: Vec<Option<Resource>>,
    distinct_ids: u64,
    depth: usize,
    /// The most text that one attribute may stand for.
    heaviest: u64,
    /// How many more bytes may be made from entries that the file holds only once.
    copies_left: u64,
}

impl Decoder<'_, '_> {
    fn charge(&mut self, bytes: usize) -> Res<()> {
        self.copies_left = self.copies_left.checked_sub(bytes as u64).map_or_else(too_large, Ok)?;
        Ok(())
    }
}

fn too_large<T>() -> Res<T> {
    invalid("the bytecode is too large once its shared parts are expanded")
}
