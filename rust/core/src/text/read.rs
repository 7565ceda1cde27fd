//! Reads files, regions, blocks and ops in generic form.

use super::file::with_survey;
use super::read_parallel::Ahead;
use super::reader::{Located, Reader};
use super::scope::{Mention, failure};
use crate::fault::{Cause, Fault, Res, usage};
use crate::ir::{BlockId, Draft, Ir, OpId, Origin, RegionId, ValueId};
use crate::schema::{OpDef, Role, Traits};
use crate::vm::{Machine, Val};
use rewright_attrs::{Attr, Data, Location, Parser};
use smallvec::SmallVec;

/// Reads and verifies the module's source, and returns its top op.
pub fn parse(machine: &mut Machine, allow_unregistered: bool) -> Res<OpId> {
    let ir = machine.ir;
    if ir.source.text.len() >= u32::MAX as usize {
        return crate::fault::invalid("files of 4 GiB and more are not supported");
    }
    machine.reader = Some(Reader::new(Parser::new(&ir.source), allow_unregistered));
    let top = with_survey(&ir.source, || machine.read_file())?;
    machine.reader = None;
    machine.editor.origin = Origin::default();
    machine.verify(top)?;
    Ok(top)
}

impl<'a> Machine<'a> {
    #[inline(always)]
    pub fn r(&mut self) -> &mut Reader<'a> {
        self.reader.as_mut().expect("a Parser exists only while a file is read")
    }

    #[inline(always)]
    pub fn p(&mut self) -> &mut Parser<'a> {
        &mut self.r().p
    }

    #[inline(always)]
    pub(super) fn reading(&mut self) -> (&'a Ir, &mut Reader<'a>, &mut crate::ir::Editor) {
        (self.ir, self.reader.as_mut().expect("a file is being read"), &mut self.editor)
    }

    #[inline]
    pub fn resolve(&mut self, mention: Mention<'a>, ty: Attr) -> Res<ValueId> {
        self.tick()?;
        let (ir, reader, editor) = self.reading();
        let value = reader.values.resolve(ir, editor, mention, ty)?;
        reader.templates.note_resolved(mention.offset, value);
        Ok(value)
    }

    pub fn read_successor(&mut self) -> Res<BlockId> {
        self.tick()?;
        let (ir, reader, editor) = self.reading();
        reader.labels.read(ir, editor, &mut reader.p)
    }

    fn read_file(&mut self) -> Res<OpId> {
        let (ir, module) = (self.ir, OpDef::require("builtin.module")?);
        let region = self.editor.new_region(ir);
        let block = self.editor.add_block(ir, region);
        self.r().may_split = true;
        let mut ahead = Ahead::default();
        while !self.p().at_end() {
            match self.p().peek() {
                b'#' | b'!' => self.p().alias_definition()?,
                b'{' => self.p().file_metadata()?,
                _ => self.read_next(block, &mut ahead)?,
            }
        }
        let reader = self.r();
        reader.values.finish()?;
        reader.labels.finish(ir)?;
        let mut later = std::mem::take(&mut reader.later);
        later.sort_by_key(|entry| entry.1);
        for (item, offset) in later {
            reader.p.pos = offset;
            let location = reader.p.known_location()?;
            reader.locate(ir, item, Location::Known(location));
        }
        *ir.other_resources.lock() = reader.p.other_resources();
        let first = ir.block(block).first.get();
        if first == ir.block(block).last.get() && std::ptr::eq(ir.def(first), module) {
            self.editor.unlink(ir, first);
            return Ok(first);
        }
        let mut draft = Draft::new(module);
        draft.regions.push(region);
        self.editor.origin = Origin { offset: 0, location: Attr::NONE };
        Ok(self.editor.create(ir, &draft))
    }

    /// Reads one op onto the end of `block`, with the names of its results.
    pub(super) fn read_op(&mut self, block: BlockId) -> Res<()> {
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
        let (ir, reader, editor) = self.reading();
        let (named, results) = (names.iter().map(|name| u64::from(name.1)).sum::<u64>(), ir.results(op).len());
        if named != 0 && named != results as u64 {
            return failure(names[0].0.offset, format!("the op defines {results} results, but {named} are named"));
        }
        let mut first = ir.result(op, 0);
        for &(name, count) in &names {
            reader.values.define(ir, editor, name, first, count)?;
            first.0 += count;
        }
        Ok(())
    }

    /// An op inside the text of another, which counts as a level of nesting.
    pub fn read_inner_op(&mut self, block: BlockId) -> Res<OpId> {
        self.r().descend()?;
        let op = self.read_unnamed_op(block)?;
        self.read_location(op)?;
        self.r().depth -= 1;
        Ok(op)
    }

    /// Reads an op in full, up to its location.
    #[inline(never)]
    pub(super) fn read_unnamed_op(&mut self, block: BlockId) -> Res<OpId> {
        let reader = self.r();
        let (offset, generic) = (reader.p.pos as u32, reader.p.peek() == b'"');
        let def = if generic { reader.generic_name()? } else { reader.custom_name()? };
        let outer_def = std::mem::replace(&mut reader.def, def);
        let outer_origin = std::mem::replace(&mut self.editor.origin, Origin { offset, location: Attr::NONE });
        let op = if generic { self.read_generic(def, block) } else { self.read_custom(def, block) };
        self.editor.origin = outer_origin;
        let op = op.map_err(|fault| self.explained(fault.about_named(&def.name, offset), def, offset))?;
        self.r().def = outer_def;
        Ok(op)
    }

    #[inline(always)]
    fn read_location(&mut self, op: OpId) -> Res<()> {
        let (ir, reader, _) = self.reading();
        if let Some(location) = reader.location()? {
            reader.templates.expects_locations = true;
            reader.locate(ir, Located::Op(op), location);
        }
        Ok(())
    }

    /// Lets the op's definition add to an error in its own text, which starts at `offset`.
    #[cold]
    pub(crate) fn explained(&mut self, fault: Fault, def: &'static OpDef, offset: u32) -> Fault {
        let is_input = fault.0.as_ref().is_some_and(|error| matches!(error.cause, Cause::Input));
        let Some(hook) = def.hooks.explain_syntax_error.filter(|_| is_input) else { return fault };
        let rest = self.ir.source.text.get(offset as usize..).unwrap_or_default();
        let line = String::from_utf8_lossy(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]);
        let hint = self.call(hook, &[Val::Class(def.class), crate::fault::abridged(&line).into()]);
        match hint.and_then(|hint| hint.text()) {
            Ok("") => fault,
            Ok(hint) => fault.note(None, hint),
            Err(other) => other,
        }
    }

    fn read_generic(&mut self, def: &'static OpDef, block: BlockId) -> Res<OpId> {
        let (mut draft, mut operands) = (Draft::new(def), SmallVec::<[Mention; 6]>::new());
        self.read_list(b'(', b')', |m| Mention::read(m.p()).map(|mention| operands.push(mention)))?;
        if self.p().peek() == b'[' {
            self.read_list(b'[', b']', |m| m.read_successor().map(|block| draft.successors.push(block)))?;
        }
        if self.p().eat(b'<') {
            let (offset, properties) = (self.p().pos as u32, self.p().attribute()?);
            match properties.data() {
                _ if def.traits.any(Traits::UNREGISTERED) => draft.slots[0] = properties,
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
        let (offset, [inputs, results]) = (self.p().pos as u32, self.r().function_type()?);
        if inputs.len() != operands.len() {
            return failure(offset, format!("expected {} operand types, but got {}", operands.len(), inputs.len()));
        }
        for (mention, ty) in operands.into_iter().zip(inputs) {
            draft.operands.push(self.resolve(mention, ty)?);
        }
        draft.results = results[..].into();
        self.place(&draft, true, (block, OpId::NONE))
    }

    pub(super) fn read_list(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Res<()>) -> Res<()> {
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
        let reader = self.r();
        reader.p.expect(b'{')?;
        reader.descend()?;
        let (def, outer_dialect, outer_labels) = (reader.def, reader.dialect, std::mem::take(&mut reader.labels));
        let outer_values = def.traits.any(Traits::ISOLATED).then(|| {
            let fresh = reader.spare_values.pop().unwrap_or_default();
            std::mem::replace(&mut reader.values, fresh)
        });
        let mark = outer_values.is_none().then(|| reader.values.enter());
        if !def.default_dialect.is_empty() {
            reader.dialect = &def.default_dialect;
        }
        let region = crate::deep(|| self.read_blocks(arguments, custom))?;
        let (ir, reader, _) = self.reading();
        reader.depth -= 1;
        reader.dialect = outer_dialect;
        std::mem::replace(&mut reader.labels, outer_labels).finish(ir)?;
        mark.into_iter().for_each(|mark| reader.values.leave(mark));
        if let Some(outer) = outer_values {
            reader.values.finish()?;
            let inner = std::mem::replace(&mut reader.values, outer);
            reader.spare_values.push(inner);
        }
        Ok(region)
    }

    fn read_blocks(&mut self, arguments: &[(Mention<'a>, Attr)], custom: bool) -> Res<RegionId> {
        let (ir, next) = (self.ir, self.p().peek());
        let (region, mut block) = (self.editor.new_region(ir), BlockId::NONE);
        if next == b'^' && !arguments.is_empty() {
            self.p().error("the entry block has its arguments already, so it takes no label")?
        } else if next != b'^' && (custom || next != b'}') {
            block = self.editor.add_block(ir, region);
            arguments.iter().try_for_each(|&(name, ty)| self.define_argument(block, name, ty))?;
        }
        let mut ahead = Ahead::default();
        while !self.p().eat(b'}') {
            match self.p().peek() {
                b'^' => block = self.read_label(region)?,
                _ if self.p().at_end() => self.p().error("expected '}'")?,
                _ => self.read_next(block, &mut ahead)?,
            }
        }
        Ok(region)
    }

    fn define_argument(&mut self, block: BlockId, name: Mention<'a>, ty: Attr) -> Res<()> {
        self.tick()?;
        let (ir, reader, editor) = self.reading();
        let argument = editor.add_argument(ir, block, ty);
        if let Some(location) = reader.argument_locations.remove(&name.offset) {
            reader.locate(ir, Located::Argument(argument), location);
        }
        reader.values.define(ir, editor, name, argument, 1)
    }

    fn read_label(&mut self, region: RegionId) -> Res<BlockId> {
        let (ir, offset, block) = (self.ir, self.p().pos as u32, self.read_successor()?);
        if ir.block(block).region.get().is_some() {
            return failure(offset, "redefinition of a block".into());
        }
        self.editor.insert_block(ir, block, region, BlockId::NONE);
        if self.p().peek() == b'(' {
            self.read_list(b'(', b')', |m| {
                let name = Mention::read(m.p())?;
                m.p().expect(b':')?;
                let ty = m.p().ty()?;
                m.r().argument_location(name.offset)?;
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
                self.editor.points.push((block, OpId::NONE));
                let op = self.call(hook, &[Val::Class(def.class), Val::Parser]);
                self.editor.points.pop();
                self.live_op(&op?)?
            }
        };
        if self.ir.op(op).has(crate::ir::NESTED) {
            self.add_implicit_terminators(op, 0)?;
        }
        Ok(op)
    }

    fn add_implicit_terminators(&mut self, op: OpId, depth: usize) -> Res<()> {
        let ir = self.ir;
        if depth > 8 {
            return usage("its implicit terminators hold each other");
        }
        for field in ir.def(op).fields_of(Role::Region) {
            for region in ir.span(op, field).filter_map(|index| ir.regions(op).nth(index)) {
                if ir.region(region).first.get().is_none() && field.body.blocks.start == 1 {
                    self.editor.add_block(ir, region);
                }
                let block = ir.region(region).last.get();
                if field.body.implicit && block.is_some() && !ir.is(ir.block(block).last.get(), Traits::TERMINATOR) {
                    let outer = std::mem::replace(&mut self.editor.origin, ir.origin(op));
                    self.editor.points.push((block, OpId::NONE));
                    let terminator =
                        OpDef::require(&field.body.terminator).and_then(|def| self.build(def.class, &[], &[]));
                    self.editor.points.pop();
                    self.editor.origin = outer;
                    self.add_implicit_terminators(terminator?, depth + 1)?;
                }
            }
        }
        Ok(())
    }
}
