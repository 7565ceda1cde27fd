//! Most lines of a large file differ only in the names of their values. Such a line is read once in full; for the
//! others it is enough to find the names.

use crate::Reader;
use crate::scope::Mention;
use hashbrown::HashTable;
use memchr::memmem::Finder;
use rewright_attrs::{Attr, Parser};
use rewright_ir::{BlockId, Draft, NESTED, OpId, Origin, Res, ValueId};
use rewright_vm::Seen;
use smallvec::SmallVec;
use std::sync::LazyLock;

const MOST_WORDS: usize = 72;
const MOST_NAMES: usize = 16;
const CAPACITY: usize = 1 << 13;

struct Template {
    hash: u64,
    key: Box<[u64]>,
    /// Its operands are those of its last use.
    draft: Draft,
    /// For each operand, which name in the line it is, and its type.
    operands: Box<[(usize, Attr)]>,
    signature: u32,
    /// Whether it is only for names that all differ, since its hook compared them.
    needs_distinct: bool,
}

/// The line that was scanned last.
struct Line<'a> {
    /// Its text without the names, eight bytes at a time, then the token that follows it.
    key: [u64; MOST_WORDS],
    words: usize,
    hash: u64,
    names: [Mention<'a>; MOST_NAMES],
    name_count: usize,
    /// Where the token after it starts.
    end: usize,
}

impl Default for Line<'_> {
    fn default() -> Self {
        let names = [Mention { name: "", index: 0, offset: 0 }; MOST_NAMES];
        Line { key: [0; MOST_WORDS], words: 0, hash: 0, names, name_count: 0, end: 0 }
    }
}

#[derive(Default)]
pub struct Templates<'a> {
    table: HashTable<Template>,
    line: Line<'a>,
    /// Where the names that the full reader has resolved stand, and their values.
    resolved: SmallVec<[(u32, ValueId); 8]>,
    /// Whether staged code had the names, and so may have put the operands in another order.
    pub is_reordered: bool,
    /// Whether reading the op in full took anything but its own line and the types of its operands.
    pub is_special: bool,
    /// Whether lines are worth searching for a location, which is left out of their templates.
    pub expects_locations: bool,
}

impl Templates<'_> {
    #[inline]
    pub fn note_resolved(&mut self, offset: u32, value: ValueId) {
        if self.resolved.len() <= MOST_NAMES {
            self.resolved.push((offset, value));
        }
    }

    /// For each operand of the op that was read in full, which name in the line it is.
    fn names_of(&self, operands: &[ValueId]) -> Option<Vec<usize>> {
        let names = self.line.names();
        if [names.len(), self.resolved.len()] != [operands.len(); 2] || (self.is_reordered && self.line.has_repeats()) {
            return None;
        }
        let name_of = |(index, &operand): (usize, &ValueId)| {
            let mut resolved = self.resolved.iter().skip(if self.is_reordered { 0 } else { index });
            let offset = resolved.find(|resolved| resolved.1 == operand)?.0;
            names.iter().position(|name| name.offset == offset)
        };
        let chosen: Vec<usize> = operands.iter().enumerate().map(name_of).collect::<Option<_>>()?;
        (0..names.len()).all(|name| chosen.contains(&name)).then_some(chosen)
    }
}

/// The top bit of the first byte of `word` that is `byte`, and perhaps of later ones.
#[inline(always)]
fn first_in(word: u64, byte: u8) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let others = word ^ (ONES * u64::from(byte));
    others.wrapping_sub(ONES) & !others & ONES << 7
}

/// Where the space before the location on the current line is, if there is one.
fn location_start(p: &Parser) -> Option<usize> {
    static LOCATION: LazyLock<Finder> = LazyLock::new(|| Finder::new(" loc("));
    let window = &p.text[p.pos..p.text.len().min(p.pos + 8 * MOST_WORDS)];
    Some(p.pos + LOCATION.find(&window[..memchr::memchr(b'\n', window).unwrap_or(window.len())])?)
}

impl<'a> Line<'a> {
    fn names(&self) -> &[Mention<'a>] {
        &self.names[..self.name_count]
    }

    fn has_repeats(&self) -> bool {
        let names = self.names();
        (1..names.len()).any(|index| names[..index].iter().any(|earlier| earlier.name == names[index].name))
    }

    /// None if the line, up to `limit`, cannot have a template.
    #[inline(always)]
    fn scan(&mut self, p: &Parser<'a>, dialect: &str, limit: usize) -> Option<()> {
        let (text, mut at, mut words, mut names, mut hash) = (p.text, p.pos, 0, 0, 0u64);
        let mut add = |word: u64| {
            *self.key.get_mut(words)? = word;
            (words, hash) = (words + 1, (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15));
            Some(())
        };
        loop {
            let word = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
            let at_limit = if limit - at < 8 { 0x80 << (8 * (limit - at)) } else { 0 };
            let stops = first_in(word, b'%') | first_in(word, b'\n') | at_limit;
            // The word is cut after the stop, which therefore tells where it ends.
            add(word & (stops ^ stops.wrapping_sub(1)))?;
            at += stops.trailing_zeros() as usize / 8;
            if stops == 0 {
                continue;
            } else if text[at] != b'%' {
                break;
            }
            let name = p.suffix_at(at);
            *self.names.get_mut(names)? = Mention { name, index: 0, offset: at as u32 };
            (names, at) = (names + 1, at + 1 + name.len());
            if name.is_empty() || *text.get(at)? == b'#' {
                return None;
            }
        }
        add(dialect.as_ptr() as u64)?;
        // An optional part of the op could start on the next line.
        self.end = p.token_from(at);
        // After a comma, the reader looks one token further.
        let next = *text.get(self.end).filter(|&&next| next != b',')?;
        add(next.into())?;
        if next != b'%' {
            for part in p.word_at(self.end).as_bytes().chunks(8) {
                add(part.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))?;
            }
        }
        (self.words, self.name_count, self.hash) = (words, names, hash ^ hash >> 32);
        Some(())
    }
}

impl Reader<'_, '_> {
    /// Reads an op without the names of its results, and without its location.
    #[inline(always)]
    pub fn read_line(&mut self, block: BlockId) -> Res<OpId> {
        self.machine.tick()?;
        let (ir, state, editor) = self.reading();
        let limit = if state.templates.expects_locations { location_start(&state.p) } else { None };
        let (Templates { table, line, .. }, offset) = (&mut state.templates, state.p.pos as u32);
        if !rewright_ir::caches_are_on() || line.scan(&state.p, state.dialect, limit.unwrap_or(usize::MAX)).is_none() {
            return self.read_unnamed_op(block);
        }
        let Some(template) = table.find_mut(line.hash, |template| *template.key == line.key[..line.words]) else {
            return self.read_and_record(block);
        };
        if template.needs_distinct && line.has_repeats() {
            return self.read_unnamed_op(block);
        }
        for (operand, &(name, ty)) in template.draft.operands.iter_mut().zip(&template.operands) {
            *operand = state.values.resolve(ir, editor, line.names[name], ty)?;
        }
        let outer = std::mem::replace(&mut editor.origin, Origin { offset, location: Attr::NONE });
        let op = editor.create(ir, &template.draft);
        editor.origin = outer;
        editor.insert(ir, op, block, OpId::NONE);
        ir.op(op).signature.set(template.signature);
        state.p.pos = line.end;
        Ok(op)
    }

    #[inline(never)]
    fn read_and_record(&mut self, block: BlockId) -> Res<OpId> {
        let (ir, templates) = (self.machine.ir, &mut self.state.templates);
        templates.resolved.clear();
        (templates.is_special, templates.is_reordered) = (false, false);
        let earlier = self.machine.watch();
        let (last, op) = (ir.block(block).last.get(), self.read_unnamed_op(block)?);
        let (seen, state) = (self.machine.end_watch(earlier), &mut *self.state);
        let is_one_line = !state.templates.is_special && state.p.pos == state.templates.line.end;
        if is_one_line && seen.is_within(Seen::IDENTITY) && !ir.op(op).has(NESTED) && ir.op(op).previous.get() == last {
            self.record(op, seen != Seen::NOTHING);
        }
        Ok(op)
    }

    fn record(&mut self, op: OpId, needs_distinct: bool) {
        let (ir, signature, templates) = (self.machine.ir, self.machine.signature(op), &mut self.state.templates);
        let mut draft = Draft::like(ir, op);
        (draft.operands, draft.results) =
            (ir.operands(op).collect(), ir.results(op).map(|result| ir.ty(result)).collect());
        let Some(names) = templates.names_of(&draft.operands) else { return };
        let operands = names.into_iter().zip(ir.operands(op).map(|operand| ir.ty(operand))).collect();
        let Templates { table, line, .. } = templates;
        if table.len() == CAPACITY {
            table.clear();
        }
        let template = Template {
            hash: line.hash,
            key: line.key[..line.words].into(),
            draft,
            operands,
            signature,
            needs_distinct,
        };
        table.insert_unique(line.hash, template, |template| template.hash);
    }
}
