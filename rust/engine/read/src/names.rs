//! Keeps the names of values in their locations, which passes hand on to the ops that they build.

use crate::scope::Mention;
use crate::state::{Located, State};
use rewright_attrs::{Attr, Data, Location};
use rewright_ir::Ir;

/// An op's name has a part for each result, with commas between. It is empty for one in the group of the one before.
#[cold]
pub fn keep(kept: &mut Vec<(Located, String)>, item: Located, names: &[(Mention, u32)]) {
    if names.iter().any(|(mention, _)| !mention.name.starts_with(|c: char| c.is_ascii_digit())) {
        let mut joined: String =
            names.iter().map(|(mention, count)| mention.name.to_owned() + &",".repeat(*count as usize)).collect();
        joined.pop();
        kept.push((item, joined));
    }
}

impl State<'_> {
    /// Runs last, since a location may be an alias from the end of the file.
    pub fn name_locations(&mut self, ir: &Ir) {
        for (item, name) in self.names.take().into_iter().flatten() {
            let child = match item {
                Located::Op(op) => ir.location(ir.origin(op)),
                Located::Argument(argument) => match Attr(ir.argument_location(argument).get()) {
                    Attr::NONE => ir.location(ir.origin(ir.owner(ir.block_of(argument)))),
                    own => own,
                },
            };
            // A location that is as deep as can be stays without a name.
            if let Ok(named) = Attr::checked(Data::NameLoc { name: Attr::string(&name), child }) {
                self.locate(ir, item, Location::Known(named));
            }
        }
    }
}
