//! The reader of MLIR text. This file has files, regions, blocks, and ops in generic form.

mod blueprint;
mod encoding;
mod file;
mod format;
mod line;
mod names;
mod parallel;
mod primitives;
mod scope;
mod state;
mod template;

pub use encoding::not_text;
pub use file::load;
pub use primitives::PRIMITIVES;

use crate::file::with_survey;
use crate::parallel::Ahead;
use crate::scope::{Mention, failure};
use crate::state::{Located, State};
use crate::template::TextRegion;
use rewright_attrs::{Attr, Data, Location, Parser};
use rewright_ir::{
    BlockId, Draft, Ir, NAME_SLOT, OpId, Origin, PROPERTIES_SLOT, RegionId, Res, Traits, ValueId, usage,
};
use rewright_vm::schema::{OpDef, Role, Schema};
use rewright_vm::{Function, Machine, Val, with_faults_of_hooks};
use smallvec::SmallVec;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, Default)]
pub struct ReadOptions {
    pub allow_unregistered: bool,
    /// Whether the name of each value is kept, as a name around its location.
    pub keep_names: bool,
}

/// Reads the module's source, and returns its top op, which is not verified yet.
pub fn read(machine: &mut Machine, options: ReadOptions) -> Res<OpId> {
    let ir = machine.ir;
    if ir.source.text.len() >= u32::MAX as usize {
        return rewright_ir::invalid("files of 4 GiB and more are not supported");
    }
    let mut state = State::new(Parser::new(&ir.source), options.allow_unregistered);
    state.names = options.keep_names.then(Vec::new);
    machine.allows_placeholders = true;
    let top = with_survey(&ir.source, || with_faults_of_hooks(|| Reader { machine, state: &mut state }.read_file()));
    machine.allows_placeholders = false;
    machine.editor.origin = Origin::default();
    top
}

struct Reader<'r, 'a> {
    machine: &'r mut Machine<'a>,
    state: &'r mut State<'a>,
}

impl<'a> Reader<'_, 'a> {
    #[inline(always)]
    fn p(&mut self) -> &mut Parser<'a> {
        &mut self.state.p
    }

    #[inline(always)]
    fn reading(&mut self) -> (&'a Ir, &mut State<'a>, &mut rewright_ir::Editor) {
        (self.machine.ir, self.state, &mut self.machine.editor)
    }

    /// Calls a function that may use the parser.
    fn call_hook(&mut self, hook: &'static Function, arguments: &[Val]) -> Res<Val> {
        self.machine.call_hosting(self.state, &Val::Parser, hook, arguments)
    }

    #[inline]
    pub fn resolve(&mut self, mention: Mention<'a>, ty: Attr) -> Res<ValueId> {
        self.machine.tick()?;
        let (ir, state, editor) = self.reading();
        let value = state.values.resolve(ir, editor, mention, ty)?;
        state.templates.note_resolved(mention.offset, value);
        Ok(value)
    }

    pub fn read_successor(&mut self) -> Res<BlockId> {
        self.machine.tick()?;
        let (ir, state, editor) = self.reading();
        let (offset, block) = (state.p.pos as u32, state.labels.read(ir, editor, &mut state.p)?);
        state.templates.note_resolved(offset, ir.block(block).label.get());
        Ok(block)
    }

    fn read_file(&mut self) -> Res<OpId> {
        let (ir, module) = (self.machine.ir, OpDef::require("builtin.module")?);
        let region = self.machine.editor.new_region(ir);
        let block = self.machine.editor.add_block(ir, region);
        self.state.may_split = self.state.names.is_none();
        let mut ahead = Ahead::default();
        while !self.p().at_end() {
            match self.p().peek() {
                b'#' | b'!' => self.p().alias_definition()?,
                b'{' => self.p().file_metadata()?,
                _ => self.read_next(block, &mut ahead)?,
            }
        }
        let state = &mut *self.state;
        state.values.finish()?;
        state.labels.finish(ir)?;
        let mut later = std::mem::take(&mut state.later);
        later.sort_by_key(|entry| entry.1);
        for (item, offset) in later {
            state.p.pos = offset;
            let location = state.p.known_location()?;
            state.locate(ir, item, Location::Known(location));
        }
        state.name_locations(ir);
        ir.has_later_spelling.store(state.has_later_spelling, Relaxed);
        *ir.other_resources.lock() = state.p.other_resources();
        let first = ir.block(block).first.get();
        if first == ir.block(block).last.get() && std::ptr::eq(ir.def(first), module) {
            self.machine.editor.unlink(ir, first);
            return Ok(first);
        }
        ir.has_implicit_module.store(true, Relaxed);
        let mut draft = Draft::new(module.kind);
        draft.regions.push(region);
        self.machine.editor.origin = Origin { offset: 0, location: Attr::NONE };
        Ok(self.machine.editor.create(ir, &draft))
    }

    /// Reads one op onto the end of `block`, with the names of its results.
    pub fn read_op(&mut self, block: BlockId) -> Res<()> {
        let mut names: SmallVec<[(Mention, u32); 2]> = SmallVec::new();
        let p = self.p();
        while p.peek() == b'%' {
            let name = Mention { offset: p.pos as u32, name: p.suffix_id()?, index: 0 };
            let count = if p.eat(b':') { u32::try_from(p.integer()?).unwrap_or(0) } else { 1 };
            if count == 0 {
                return failure(name.offset, "a name must stand for at least one result".into());
            }
            names.push((name, count));
            if !p.eat(b',') {
                p.expect(b'=')?;
                break;
            }
        }
        let op = self.read_line(block)?;
        self.read_location(op)?;
        let (ir, state, editor) = self.reading();
        let (named, results) = (names.iter().map(|name| u64::from(name.1)).sum::<u64>(), ir.results(op).len());
        if named != 0 && named != results as u64 {
            return failure(names[0].0.offset, format!("the op defines {results} results, but {named} are named"));
        }
        if let Some(kept) = &mut state.names {
            names::keep(kept, Located::Op(op), &names);
        }
        let mut first = ir.result(op, 0);
        for &(name, count) in &names {
            state.values.define(ir, editor, name, first, count)?;
            first.0 += count;
        }
        Ok(())
    }

    /// An op inside the text of another, which counts as a level of nesting.
    pub fn read_inner_op(&mut self, block: BlockId) -> Res<OpId> {
        self.state.templates.spoil();
        self.state.descend()?;
        let op = self.read_unnamed_op(block)?;
        self.read_location(op)?;
        self.state.depth -= 1;
        Ok(op)
    }

    /// Reads an op in full, up to its location.
    #[inline(never)]
    pub fn read_unnamed_op(&mut self, block: BlockId) -> Res<OpId> {
        let state = &mut *self.state;
        let (offset, generic) = (state.p.pos as u32, state.p.peek() == b'"');
        let (def, name) = if generic { state.generic_name()? } else { (state.custom_name()?, Attr::NONE) };
        self.within_op(def, name, offset, |reader| {
            if generic { reader.read_generic(def, name, block) } else { reader.read_custom(def, block) }
        })
    }

    /// Reads a part of the op that starts at `offset`. Only an op without a definition has a `name`.
    #[inline(always)]
    fn within_op(
        &mut self,
        def: &'static OpDef,
        name: Attr,
        offset: u32,
        read: impl FnOnce(&mut Self) -> Res<OpId>,
    ) -> Res<OpId> {
        let outer_def = std::mem::replace(&mut self.state.def, def);
        let outer_origin = std::mem::replace(&mut self.machine.editor.origin, Origin { offset, location: Attr::NONE });
        let op = read(self);
        self.machine.editor.origin = outer_origin;
        let op = op.map_err(|fault| {
            self.machine.explained(
                fault.about_named(if name.is_some() { name.as_str().unwrap_or_default() } else { &def.name }, offset),
                def,
                offset,
            )
        })?;
        self.state.def = outer_def;
        Ok(op)
    }

    #[inline(always)]
    fn read_location(&mut self, op: OpId) -> Res<()> {
        let (ir, state, _) = self.reading();
        if let Some(location) = state.location()? {
            state.templates.expects_locations = true;
            state.locate(ir, Located::Op(op), location);
        }
        Ok(())
    }

    fn read_generic(&mut self, def: &'static OpDef, name: Attr, block: BlockId) -> Res<OpId> {
        let (mut draft, mut operands) = (Draft::new(def.kind), SmallVec::<[Mention; 6]>::new());
        if name.is_some() {
            draft.slots[NAME_SLOT as usize] = name;
        }
        self.read_list(b'(', b')', |m| Mention::read(m.p()).map(|mention| operands.push(mention)))?;
        if self.p().peek() == b'[' {
            self.read_list(b'[', b']', |m| m.read_successor().map(|block| draft.successors.push(block)))?;
        }
        if self.p().eat(b'<') {
            let (offset, properties) = (self.p().pos as u32, self.p().attribute()?);
            match properties.data() {
                _ if def.traits.any(Traits::UNREGISTERED) => draft.slots[PROPERTIES_SLOT as usize] = properties,
                Data::Dict(_) => draft.add_attributes(properties),
                _ => return failure(offset, "expected a dictionary of properties".into()),
            }
            self.p().expect(b'>')?;
        }
        if self.p().peek() == b'(' {
            self.read_list(b'(', b')', |m| m.read_region(&[], false).map(|region| draft.regions.push(region)))?;
        }
        if self.p().peek() == b'{' {
            draft.add_attributes(self.p().dictionary()?);
        }
        self.p().expect(b':')?;
        let (offset, [inputs, results]) = (self.p().pos as u32, self.state.function_type()?);
        if inputs.len() != operands.len() {
            return failure(offset, format!("expected {} operand types, but got {}", operands.len(), inputs.len()));
        }
        for (mention, ty) in operands.into_iter().zip(inputs) {
            draft.operands.push(self.resolve(mention, ty)?);
        }
        draft.results = results[..].into();
        self.machine.place(&draft, true, (block, OpId::NONE))
    }

    pub fn read_list(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Res<()>) -> Res<()> {
        self.p().expect(open)?;
        let mut more = self.p().peek() != close;
        while more {
            item(self)?;
            more = self.p().eat(b',');
        }
        Ok(self.p().expect(close)?)
    }

    /// `{ ... }`, as a region of no op yet. In a `custom` form it has a block even if it is empty.
    pub fn read_region(&mut self, arguments: &[(Mention<'a>, Attr)], custom: bool) -> Res<RegionId> {
        let (recording, accessed, open) =
            (self.state.templates.recording.take(), self.machine.accessed, self.state.p.pos);
        let (region, braces) = match self.state.templates.read_ahead.take_if(|ahead| ahead.1[0] == open) {
            Some(ahead) => {
                self.state.p.pos = self.state.p.token_from(ahead.1[1] + 1);
                ahead
            }
            None => self.read_braces(arguments, custom)?,
        };
        (self.state.templates.recording, self.machine.accessed) = (recording, accessed);
        if let Some(recording) = &mut self.state.templates.recording {
            let arguments = arguments.iter().map(|&(name, ty)| (name.offset, ty)).collect();
            recording.note_region(TextRegion { region, is_custom: custom, def: self.state.def, arguments, braces });
        }
        Ok(region)
    }

    /// The region, and where its braces stand.
    fn read_braces(&mut self, arguments: &[(Mention<'a>, Attr)], custom: bool) -> Res<(RegionId, [usize; 2])> {
        let (open, state) = (self.state.p.pos, &mut *self.state);
        state.p.expect(b'{')?;
        state.descend()?;
        let (def, outer_dialect, outer_labels) = (state.def, state.dialect, std::mem::take(&mut state.labels));
        let outer_values = def.traits.any(Traits::ISOLATED).then(|| {
            let fresh = state.spare_values.pop().unwrap_or_default();
            std::mem::replace(&mut state.values, fresh)
        });
        let mark = outer_values.is_none().then(|| state.values.enter());
        if !def.default_dialect.is_empty() {
            state.dialect = &def.default_dialect;
        }
        let region = rewright_ir::deep(|| self.read_blocks(arguments, custom))?;
        let (ir, state, _) = self.reading();
        let braces = [open, state.p.pos];
        state.p.advance(1);
        state.depth -= 1;
        state.dialect = outer_dialect;
        std::mem::replace(&mut state.labels, outer_labels).finish(ir)?;
        mark.into_iter().for_each(|mark| state.values.leave(mark));
        if let Some(outer) = outer_values {
            state.values.finish()?;
            let inner = std::mem::replace(&mut state.values, outer);
            state.spare_values.push(inner);
        }
        Ok((region, braces))
    }

    fn read_blocks(&mut self, arguments: &[(Mention<'a>, Attr)], custom: bool) -> Res<RegionId> {
        let (ir, next) = (self.machine.ir, self.p().peek());
        let (region, mut block) = (self.machine.editor.new_region(ir), BlockId::NONE);
        if next == b'^' && !arguments.is_empty() {
            self.p().error("the entry block has its arguments already, so it takes no label")?
        } else if next != b'^' && (custom || next != b'}') {
            block = self.machine.editor.add_block(ir, region);
            arguments.iter().try_for_each(|&(name, ty)| self.define_argument(block, name, ty))?;
        }
        let mut ahead = Ahead::default();
        while self.p().peek() != b'}' {
            match self.p().peek() {
                b'^' => block = self.read_label(region)?,
                _ if self.p().at_end() => self.p().error("expected '}'")?,
                _ => self.read_next(block, &mut ahead)?,
            }
        }
        Ok(region)
    }

    fn define_argument(&mut self, block: BlockId, name: Mention<'a>, ty: Attr) -> Res<()> {
        self.machine.tick()?;
        let (ir, state, editor) = self.reading();
        let argument = editor.add_argument(ir, block, ty);
        if let Some(location) = state.argument_locations.remove(&name.offset) {
            state.locate(ir, Located::Argument(argument), location);
        }
        if let Some(kept) = &mut state.names {
            names::keep(kept, Located::Argument(argument), &[(name, 1)]);
        }
        state.values.define(ir, editor, name, argument, 1)
    }

    fn read_label(&mut self, region: RegionId) -> Res<BlockId> {
        let (ir, offset, block) = (self.machine.ir, self.p().pos as u32, self.read_successor()?);
        if ir.block(block).region.get().is_some() {
            return failure(offset, "redefinition of a block".into());
        }
        self.machine.editor.insert_block(ir, block, region, BlockId::NONE);
        if self.p().peek() == b'(' {
            self.read_list(b'(', b')', |m| {
                let name = Mention::read(m.p())?;
                m.p().expect(b':')?;
                let ty = m.p().ty()?;
                m.state.argument_location(name.offset)?;
                m.define_argument(block, name, ty)
            })?;
        }
        self.p().expect(b':')?;
        Ok(block)
    }

    #[inline]
    fn read_custom(&mut self, def: &'static OpDef, block: BlockId) -> Res<OpId> {
        let op = match def.hooks.parse {
            None => self.read_formatted(def, block)?,
            Some(hook) => {
                self.machine.editor.points.push((block, OpId::NONE));
                let op = self.call_hook(hook, &[Val::Class(def.class), Val::Parser]);
                self.machine.editor.points.pop();
                self.machine.live_op(&op?)?
            }
        };
        if self.machine.ir.op(op).has(rewright_ir::NESTED) {
            self.add_implicit_terminators(op, 0)?;
        }
        Ok(op)
    }

    fn add_implicit_terminators(&mut self, op: OpId, depth: usize) -> Res<()> {
        let ir = self.machine.ir;
        if depth > 8 {
            return usage("its implicit terminators hold each other");
        }
        for field in ir.def(op).fields_of(Role::Region) {
            for region in ir.span(op, field).filter_map(|index| ir.regions(op).nth(index)) {
                if ir.region(region).first.get().is_none() && field.body.blocks.start == 1 {
                    self.machine.editor.add_block(ir, region);
                }
                let block = ir.region(region).last.get();
                if field.body.implicit && block.is_some() && !ir.is(ir.block(block).last.get(), Traits::TERMINATOR) {
                    let outer = std::mem::replace(&mut self.machine.editor.origin, ir.origin(op));
                    self.machine.editor.points.push((block, OpId::NONE));
                    let terminator = self
                        .state
                        .require(&field.body.terminator)
                        .and_then(|def| self.machine.build(def.class, &[], &[]));
                    self.machine.editor.points.pop();
                    self.machine.editor.origin = outer;
                    self.add_implicit_terminators(terminator?, depth + 1)?;
                }
            }
        }
        Ok(())
    }
}
