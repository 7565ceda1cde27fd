//! Most lines of a large file differ only in the names of their values. Such a line is read once in full; for the
//! others it is enough to find the names.

use super::scope::Mention;
use crate::fault::Res;
use crate::ir::{BlockId, Draft, NESTED, OpId, Origin};
use crate::vm::Machine;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rewright_attrs::{Attr, Parser};
use smallvec::SmallVec;
use std::hash::BuildHasher;

const LONGEST_LINE: usize = 512;
const CAPACITY: usize = 1 << 13;

struct Template {
    key: Box<[u8]>,
    /// Its operands are those of its last use.
    draft: Draft,
    /// For each operand, which name in the line it is, and its type.
    operands: Box<[(usize, Attr)]>,
}

#[derive(Default)]
pub(super) struct Templates<'a> {
    table: HashTable<Template>,
    /// The current line without its names, then the token that follows it.
    key: Vec<u8>,
    names: Vec<Mention<'a>>,
    /// Where the token after the line starts.
    end: usize,
    /// Where the operands that the full reader has resolved stand, in their order.
    pub resolved: SmallVec<[u32; 8]>,
    /// Whether reading the op in full took anything but its own line and the types of its operands.
    pub is_special: bool,
}

fn hash(key: &[u8]) -> u64 {
    FixedState::default().hash_one(key)
}

impl<'a> Templates<'a> {
    /// False if the line cannot have a template.
    #[inline]
    fn scan(&mut self, p: &mut Parser<'a>, dialect: &str) -> bool {
        let (text, start) = (p.text, p.pos);
        let window = &text[start..text.len().min(start + LONGEST_LINE)];
        let Some(length) = memchr::memchr(b'\n', window) else { return false };
        let (mut at, end) = (start, start + length);
        self.key.clear();
        self.names.clear();
        while let Some(sigil) = memchr::memchr(b'%', &text[at..end]).map(|distance| at + distance) {
            self.key.extend_from_slice(&text[at..=sigil]);
            let name = p.suffix_at(sigil);
            self.names.push(Mention { name, index: 0, offset: sigil as u32 });
            at = sigil + 1 + name.len();
            if name.is_empty() || text[at] == b'#' {
                return false;
            }
        }
        self.key.extend_from_slice(&text[at..=end]);
        // An optional part of the op could start on the next line.
        p.advance(length);
        self.end = p.pos;
        self.key.push(p.peek());
        if p.peek() != b'%' {
            self.key.extend_from_slice(p.peek_word().as_bytes());
        }
        p.pos = start;
        self.key.extend_from_slice(&(dialect.as_ptr() as usize).to_ne_bytes());
        true
    }
}

impl Machine<'_> {
    /// Reads an op without the names of its results.
    #[inline]
    pub(super) fn read_line(&mut self, block: BlockId) -> Res<OpId> {
        self.tick()?;
        let (ir, reader, editor) = self.reading();
        let (templates, offset) = (&mut reader.templates, reader.p.pos as u32);
        if !templates.scan(&mut reader.p, reader.dialect) {
            return self.read_unnamed_op(block);
        }
        let key = &templates.key[..];
        let Some(template) = templates.table.find_mut(hash(key), |template| *template.key == *key) else {
            return self.read_and_record(block);
        };
        for (operand, &(name, ty)) in template.draft.operands.iter_mut().zip(&template.operands) {
            *operand = reader.values.resolve(ir, editor, templates.names[name], ty)?;
        }
        let outer = std::mem::replace(&mut editor.origin, Origin { offset, location: Attr::NONE });
        let op = editor.create(ir, &template.draft);
        editor.origin = outer;
        editor.insert(ir, op, block, OpId::NONE);
        reader.p.pos = templates.end;
        Ok(op)
    }

    #[inline(never)]
    fn read_and_record(&mut self, block: BlockId) -> Res<OpId> {
        let (ir, templates) = (self.ir, &mut self.r().templates);
        templates.resolved.clear();
        (templates.is_special, self.saw_context) = (false, false);
        let (last, op) = (ir.block(block).last.get(), self.read_unnamed_op(block)?);
        let is_plain = !self.saw_context && !ir.op(op).has(NESTED) && ir.op(op).previous.get() == last;
        let reader = self.r();
        let templates = &mut reader.templates;
        let count = ir.operands(op).len();
        if !is_plain
            || templates.is_special
            || reader.p.pos != templates.end
            || [templates.names.len(), templates.resolved.len()] != [count; 2]
        {
            return Ok(op);
        }
        let name_at = |&offset: &u32| templates.names.iter().position(|name| name.offset == offset);
        let operands = templates
            .resolved
            .iter()
            .zip(ir.operands(op))
            .map(|(offset, value)| Some((name_at(offset)?, ir.ty(value))));
        if let Some(operands) = operands.collect() {
            let mut draft = Draft::like(ir, op);
            (draft.operands, draft.results) =
                (ir.operands(op).collect(), ir.results(op).map(|result| ir.ty(result)).collect());
            if templates.table.len() == CAPACITY {
                templates.table.clear();
            }
            let template = Template { key: templates.key[..].into(), draft, operands };
            templates.table.insert_unique(hash(&template.key), template, |template| hash(&template.key));
        }
        Ok(op)
    }
}
