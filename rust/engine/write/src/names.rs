//! The printed names of values and blocks, chosen as MLIR chooses them.

use crate::PrintOptions;
use crate::names_from_locations::{Spelled, words_of};
use foldhash::HashSet;
use rewright_attrs::Attr;
use rewright_ir::{BlockId, Ir, NESTED, OpId, RegionId, Res, Traits, ValueId};
use rewright_vm::schema::Schema;
use rewright_vm::{Function, Machine, Outcomes, Val};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const NUMBERED: u32 = 1;
const ARGUMENT: u32 = 2;
const BLOCK: u32 = 3;
/// Any higher stem is this plus a string's id.
const WORDS: u32 = 4;
/// One name for several results in a row.
const GROUPED: u32 = 1 << 31;

/// For each value, a stem and a number. Threads name different functions in one table.
pub struct Names(Box<[AtomicU64]>);

impl Names {
    pub fn new(ir: &Ir) -> Names {
        // SAFETY: zeros are valid integers. Unlike a loop, this touches no page before it is needed.
        Names(unsafe { Box::new_zeroed_slice(ir.value_count() as usize).assume_init() })
    }

    #[inline]
    fn set(&self, value: ValueId, (stem, number): (u32, u32)) {
        if let Some(name) = self.0.get(value.0 as usize) {
            name.store(u64::from(stem) << 32 | u64::from(number), Relaxed);
        }
    }

    #[inline]
    fn get(&self, value: ValueId) -> (u32, u32) {
        let name = self.0.get(value.0 as usize).map_or(0, |name| name.load(Relaxed));
        ((name >> 32) as u32, name as u32)
    }

    pub fn number(&self, value: ValueId) -> u32 {
        self.get(value).1
    }

    /// Writes `%name`, or `%name#1` for one of a group.
    #[inline(always)]
    pub fn write_use(&self, out: &mut Vec<u8>, ir: &Ir, value: ValueId) {
        if self.write(out, b'%', value) {
            self.write_position(out, ir, value);
        }
    }

    #[cold]
    fn write_position(&self, out: &mut Vec<u8>, ir: &Ir, value: ValueId) {
        let earlier = ir.results(ir.definer(value)).take_while(|&other| !self.is_same(other, value)).count();
        write_number(out, b"#", ir.value(value).position() - earlier as u32);
    }

    #[inline]
    pub fn is_same(&self, a: ValueId, b: ValueId) -> bool {
        self.get(a) == self.get(b)
    }

    /// Writes a name without its result number. Returns whether it stands for a group.
    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>, sigil: u8, value: ValueId) -> bool {
        let (stem, number) = self.get(value);
        match stem & !GROUPED {
            NUMBERED => write_number(out, &[sigil], number),
            stem => write_stemmed(out, sigil, stem, number),
        }
        stem & GROUPED != 0
    }
}

fn write_stemmed(out: &mut Vec<u8>, sigil: u8, stem: u32, number: u32) {
    out.push(sigil);
    match stem {
        0 => out.extend_from_slice(b"<<UNKNOWN>>"),
        ARGUMENT => write_number(out, b"arg", number),
        BLOCK => write_number(out, b"bb", number),
        word => {
            out.extend_from_slice(Attr(word - WORDS).as_bytes().unwrap_or_default());
            if number > 0 {
                write_number(out, b"_", number - 1);
            }
        }
    }
}

/// The digits are gathered in one word, which is quicker than a copy of unknown length.
#[inline(always)]
fn write_number<const N: usize>(out: &mut Vec<u8>, prefix: &[u8; N], mut number: u32) {
    out.extend_from_slice(prefix);
    if number >= 100_000_000 {
        return out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    let (mut digits, mut end) = (0, out.len());
    loop {
        (digits, number, end) = (digits << 8 | u64::from(b'0') | u64::from(number % 10), number / 10, end + 1);
        if number == 0 {
            break;
        }
    }
    out.extend_from_slice(&digits.to_le_bytes());
    out.truncate(end);
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counters {
    values: u32,
    arguments: u32,
    clashes: u32,
}

#[derive(Default)]
pub struct Namer {
    /// Whether ops may choose names.
    pub custom: bool,
    /// Is there if values are called by the names in their locations.
    spelled: Option<Spelled>,
    next: Counters,
    taken: HashSet<Attr>,
    taken_in_order: Vec<Attr>,
    /// What the hooks gave, for results, blocks and arguments.
    chosen: Outcomes<Val>,
    /// The isolated ops that were named with the op around them, since they must avoid its names.
    pub named_early: HashSet<OpId>,
}

/// The word, with `_` for each character that a name cannot have, and before a leading digit.
pub fn identifier(word: &str) -> String {
    let legal = word.chars().map(|c| if c.is_ascii_alphanumeric() || "$._-".contains(c) { c } else { '_' });
    word.starts_with(|c: char| c.is_ascii_digit()).then_some('_').into_iter().chain(legal).collect()
}

/// A legal name that cannot be taken for a numbered one.
fn legal(word: &Val) -> Res<Val> {
    let Some(word) = word.optional(Val::text)?.filter(|word| !word.is_empty()) else { return Ok(Val::None) };
    let mut name = identifier(word);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    if stem.len() < name.len() && !is_number && (stem.ends_with('_') || stem == "arg" || stem == "bb") {
        name.push('_');
    }
    Ok(name.into())
}

fn count(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}

impl Namer {
    pub fn new(options: PrintOptions) -> Namer {
        Namer { spelled: options.names_from_locations.then(Spelled::default), ..Namer::default() }
    }

    fn word(&mut self, mut word: Attr) -> (u32, u32) {
        if let Some(spelled) = &mut self.spelled {
            word = spelled.free_name(word, &self.taken);
        }
        if self.taken.insert(word) {
            self.taken_in_order.push(word);
            return (WORDS + word.0, 0);
        }
        (WORDS + word.0, count(&mut self.next.clashes) + 1)
    }

    #[inline]
    fn word_or_number(&mut self, word: &Val) -> (u32, u32) {
        if let Val::Str(word) = word { self.word(*word) } else { (NUMBERED, count(&mut self.next.values)) }
    }

    /// `about` is a block or an argument, or None for the results.
    #[inline(always)]
    fn ask(&mut self, machine: &mut Machine, hook: Option<&'static Function>, op: OpId, about: Val) -> Res<Val> {
        hook.filter(|_| self.custom).map_or(Ok(Val::None), |hook| self.call(machine, hook, op, about))
    }

    fn call(&mut self, machine: &mut Machine, hook: &'static Function, op: OpId, about: Val) -> Res<Val> {
        self.chosen.recall(machine, (op, 0, &about), |machine| {
            match machine.call(hook, &[op.into(), about.clone()][..if about.is_none() { 1 } else { 2 }])? {
                several @ Val::Seq(_) if about.is_none() => Ok(Val::tuple(several.each::<_, Vec<_>>(legal)?)),
                one => legal(&one),
            }
        })
    }

    #[inline]
    pub fn name_results(&mut self, machine: &mut Machine, names: &Names, op: OpId) -> Res<()> {
        let results = machine.ir.results(op);
        if results.len() == 0 {
            return Ok(());
        }
        let located = self.spelled.as_ref().and_then(|_| words_of(machine.ir.op(op).location.get(), results.len()));
        let chosen = match located {
            Some(words) => words,
            None => self.ask(machine, machine.ir.def(op).hooks.result_name, op, Val::None)?,
        };
        match chosen {
            Val::Seq(words) if words.items.borrow().len() == results.len() => {
                // A result without a name joins the group of the one before it.
                let (words, mut name) = (words.items.borrow(), (0, 0));
                for (position, result) in results.enumerate() {
                    if position == 0 || !words[position].is_none() {
                        name = self.word_or_number(&words[position]);
                        name.0 |= if words.get(position + 1).is_some_and(Val::is_none) { GROUPED } else { 0 };
                    }
                    names.set(result, name);
                }
            }
            word => {
                let (stem, number) = self.word_or_number(&word);
                let stem = if results.len() > 1 { stem | GROUPED } else { stem };
                results.for_each(|result| names.set(result, (stem, number)));
            }
        }
        Ok(())
    }

    /// Names what an op's regions define. Isolated ops there are left for later where they can be.
    pub fn name_inside(&mut self, machine: &mut Machine, names: &Names, op: OpId) -> Res<()> {
        machine.ir.regions(op).try_for_each(|region| rewright_ir::deep(|| self.name_region(machine, names, op, region)))
    }

    /// The generic form numbers all values apart, taking the regions from a stack as MLIR does.
    pub fn name_all_apart(&mut self, machine: &mut Machine, names: &Names, top: OpId) -> Res<()> {
        let ir = machine.ir;
        let mut regions: Vec<RegionId> = ir.regions(top).collect();
        while let Some(region) = regions.pop() {
            let nested = self.name_level(machine, names, ir.region(region).op.get(), region)?;
            regions.extend(nested.into_iter().flat_map(|op| ir.regions(op)));
        }
        Ok(())
    }

    /// Names what a region itself defines, and returns its ops that may have regions.
    fn name_level(&mut self, machine: &mut Machine, names: &Names, op: OpId, region: RegionId) -> Res<Vec<OpId>> {
        let (ir, mut nested) = (machine.ir, Vec::new());
        for (number, block) in (0..).zip(ir.blocks_in(region)) {
            self.name_block(machine, names, op, block, number)?;
            for inner in ir.ops_in(block) {
                self.name_results(machine, names, inner)?;
                if ir.op(inner).has(NESTED) {
                    nested.push(inner);
                }
            }
        }
        Ok(nested)
    }

    fn name_region(&mut self, machine: &mut Machine, names: &Names, op: OpId, region: RegionId) -> Res<()> {
        let (ir, outer, mark) = (machine.ir, self.next, self.taken_in_order.len());
        let nested = self.name_level(machine, names, op, region)?;
        let is_fresh = self.next == Counters::default() && self.taken.is_empty();
        for inner in nested {
            if !ir.is(inner, Traits::ISOLATED) || (!is_fresh && self.named_early.insert(inner)) {
                self.name_inside(machine, names, inner)?;
            }
        }
        self.next = outer;
        self.spelled.iter_mut().for_each(|spelled| spelled.forget(&self.taken_in_order[mark..]));
        self.taken_in_order.drain(mark..).for_each(|word| _ = self.taken.remove(&word));
        Ok(())
    }

    fn name_block(&mut self, machine: &mut Machine, names: &Names, op: OpId, block: BlockId, number: u32) -> Res<()> {
        let (ir, hooks) = (machine.ir, &machine.ir.def(op).hooks);
        let label = match self.ask(machine, hooks.block_name, op, block.into())? {
            Val::Str(word) => (WORDS + word.0, number),
            _ => (BLOCK, number),
        };
        names.set(ir.block(block).label.get(), label);
        for argument in ir.arguments(block) {
            let located = self.spelled.as_ref().and_then(|_| words_of(Attr(ir.argument_location(argument).get()), 1));
            let chosen = match located {
                Some(word) => word,
                None => self.ask(machine, hooks.argument_name, op, argument.into())?,
            };
            let name = match chosen {
                // A location may have such a name too.
                Val::None if number == 0 && self.spelled.is_some() => {
                    let word = Attr::string(&format!("arg{}", count(&mut self.next.arguments)));
                    self.word(word)
                }
                Val::None if number == 0 => (ARGUMENT, count(&mut self.next.arguments)),
                word => self.word_or_number(&word),
            };
            names.set(argument, name);
        }
        Ok(())
    }
}
