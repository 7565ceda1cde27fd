//! Loops over anything but a plain sequence: dicts and their views, strings, and Python's iterators.
//!
//! An iterator is an object whose class says how to read its fields:
//! - `GENERATOR`: a step function and its state, or something to loop over and a counter;
//! - `REVERSED`: a container and a counter, which runs down;
//! - `ENUMERATE`: an iterator and the next number;
//! - `ZIP`: whether it is strict, and the iterators.

use super::operators::MAX_ITEMS;
use super::slot::copy;
use super::{Items, Machine, Map, Operator, Seq, Val, builtin};
use rewright_ir::{Res, usage};
use std::rc::Rc;

/// A counter holds a position in these bits. Above them it has the version of the dict or set that it runs over.
const POSITION: i64 = u32::MAX as i64;

impl Map {
    pub fn is_set(&self) -> bool {
        matches!(self.class, builtin::SET | builtin::FROZENSET)
    }

    pub fn count_removals(&self, count: usize) {
        self.removals.set(self.removals.get().wrapping_add(count as u32));
    }

    /// Grows with each key that comes or goes. It is never 0.
    fn version(&self) -> i64 {
        ((self.entries.borrow().len() as i64 + 2 * i64::from(self.removals.get())) % (1 << 30) + 1) << 32
    }

    /// Python orders a set by its hashes, which differ from run to run.
    pub fn check_order(&self) -> Res<()> {
        if self.is_set() && self.entries.borrow().len() > 1 {
            return usage("a set has no order; use `sorted` without a key, or keep the items as the keys of a dict");
        }
        Ok(())
    }

    fn nth(&self, view: u32, position: usize) -> Option<Val> {
        if self.entries.borrow().slot_of(position).is_none()
            && let Ok(mut entries) = self.entries.try_borrow_mut()
        {
            entries.close_gaps();
        }
        self.entries.borrow().nth(position).map(|(key, value)| match view {
            builtin::VALUES => copy(value),
            builtin::ITEMS => Val::tuple([copy(key), copy(value)]),
            _ => copy(key),
        })
    }
}

impl Val {
    /// For a dict, a set or a view of a dict: which view it is, and of what.
    pub fn viewed(&self) -> Option<(u32, Rc<Map>)> {
        match self {
            Val::Map(map) => Some((builtin::KEYS, map.clone())),
            Val::Object(view) if matches!(view.class, builtin::KEYS | builtin::VALUES | builtin::ITEMS) => {
                view.items.borrow()[0].viewed().map(|(_, map)| (view.class, map))
            }
            _ => None,
        }
    }

    pub fn is_iterator(&self) -> bool {
        use builtin::{ENUMERATE, GENERATOR, REVERSED, ZIP};
        matches!(self, Val::Object(object) if matches!(object.class, GENERATOR | REVERSED | ENUMERATE | ZIP))
    }

    /// The value itself, if a loop can run over it.
    #[inline]
    pub fn iterable(&self) -> Res<&Val> {
        match self {
            Val::Seq(_) | Val::Str(_) => Ok(self),
            Val::Map(map) => map.check_order().map(|()| self),
            _ if self.is_iterator() || self.viewed().is_some() => Ok(self),
            _ => self.expected("something to loop over"),
        }
    }

    /// Python's `iter`.
    pub fn iterator(&self) -> Res<Val> {
        if self.iterable()?.is_iterator() {
            return Ok(self.clone());
        }
        let counter = self.viewed().map_or(0, |(_, map)| map.version());
        Ok(Val::object(builtin::GENERATOR, [self.clone(), counter.into()]))
    }

    /// Python's `reversed`.
    pub fn reversed(&self) -> Res<Val> {
        let (source, counter) = match (self, self.viewed()) {
            (Val::Seq(seq), _) => (self.clone(), seq.items.borrow().len() as i64),
            (Val::Str(_), _) => return Val::tuple(self.items()?).reversed(),
            (_, Some((_, map))) if !map.is_set() => (self.clone(), map.version() | map.entries.borrow().len() as i64),
            _ => return self.expected("a sequence or a dict"),
        };
        Ok(Val::object(builtin::REVERSED, [source, counter.into()]))
    }

    /// Python's `len`.
    #[inline]
    pub fn length(&self) -> Res<usize> {
        Ok(match self {
            Val::Seq(seq) => seq.items.borrow().len(),
            Val::Map(map) => map.entries.borrow().len(),
            Val::Str(string) if string.is_ascii() => self.text()?.len(),
            Val::Str(_) => self.text()?.chars().count(),
            _ => {
                self.viewed().map_or_else(|| self.expected("a container"), |(_, map)| Ok(map.entries.borrow().len()))?
            }
        })
    }

    /// The items of a container. Those of a set come in the order of their insertion.
    pub fn items(&self) -> Res<Items> {
        if let Val::Str(_) = self {
            return Ok(self.text()?.chars().map(character).collect());
        }
        if let Some((view, map)) = self.viewed() {
            return Ok((0..).map_while(|position| map.nth(view, position)).collect());
        }
        let items = self.seq()?;
        let mut copies = Items::with_capacity(items.len());
        items.iter().for_each(|item| copies.push(copy(item)));
        Ok(copies)
    }
}

fn character(c: char) -> Val {
    Val::from(&*c.encode_utf8(&mut [0; 4]))
}

/// The item of a container that the counter points to. A counter without a version gets one.
fn nth(source: &Val, counter: &mut i64) -> Res<Option<Val>> {
    let position = (*counter & POSITION) as usize;
    if let Val::Seq(seq) = source {
        return Ok(seq.items.borrow().get(position).map(copy));
    }
    let Some((view, map)) = source.viewed() else { return source.expected("something to loop over") };
    if *counter <= POSITION {
        *counter |= map.version();
    } else if *counter & !POSITION != map.version() {
        return usage(format!("the {} gained or lost a key during a loop over it", Val::Map(map).class_name()));
    }
    Ok(map.nth(view, position))
}

/// The usual step: of `iter` or `reversed` over a tuple or list. None for any other iterator.
#[inline(always)]
fn advance_in_sequence(iterator: &Seq) -> Option<Option<Val>> {
    let mut fields = iterator.items.try_borrow_mut().ok()?;
    let [source, Val::Int(counter)] = &mut fields[..] else { return None };
    let Val::Seq(seq) = &*source else { return None };
    let (position, next) =
        if iterator.class == builtin::REVERSED { (*counter - 1, *counter - 1) } else { (*counter, *counter + 1) };
    let item = seq.items.borrow().get(position as usize).map(copy);
    *counter = next;
    if item.is_none() {
        *source = Val::None;
    }
    Some(item)
}

impl Machine<'_> {
    /// The next item of a loop, whose counter starts at 0.
    #[inline(never)]
    pub(super) fn step(&mut self, source: &Val, counter: &mut i64, is_unordered: bool) -> Res<Option<Val>> {
        match source {
            Val::Map(map) if !is_unordered && *counter == 0 => {
                map.check_order().and_then(|()| self.step(source, counter, true))
            }
            Val::Object(iterator) if source.is_iterator() => {
                advance_in_sequence(iterator).map_or_else(|| self.advance(iterator), Ok)
            }
            Val::Str(_) => {
                let next = source.text()?[*counter as usize..].chars().next();
                *counter += next.map_or(0, char::len_utf8) as i64;
                Ok(next.map(character))
            }
            _ => nth(source, counter).inspect(|_| *counter += 1),
        }
    }

    /// Python's `next`.
    #[inline]
    pub fn next(&mut self, iterator: &Val) -> Res<Option<Val>> {
        match iterator {
            Val::Object(object) if iterator.is_iterator() => {
                advance_in_sequence(object).map_or_else(|| rewright_ir::deep(|| self.advance(object)), Ok)
            }
            other => other.expected("an iterator"),
        }
    }

    fn advance(&mut self, iterator: &Seq) -> Res<Option<Val>> {
        let field = |index: usize| copy(&iterator.items.borrow()[index]);
        let store = |index: usize, value: Val| iterator.items.borrow_mut()[index] = value;
        let source = field(0);
        let item = match (iterator.class, &source) {
            (_, Val::None) => None,
            (builtin::ZIP, _) => return self.advance_zip(iterator, source.truth()?),
            (builtin::ENUMERATE, _) => self.next(&source)?.map_or(Ok(None), |item| -> Res<_> {
                let number = field(1);
                store(1, self.binary(Operator::Add, &number, &Val::Int(1))?);
                Ok(Some(Val::tuple([number, item])))
            })?,
            (builtin::REVERSED, _) => {
                // Below 0 the position wraps, to one that nothing has.
                let before = field(1).int()?;
                let mut counter = before & !POSITION | (before - 1) & POSITION;
                store(1, counter.into());
                nth(&source, &mut counter)?
            }
            // A step takes the state and gives the next one, whose first item is what it yields.
            (_, Val::Function(step)) => {
                let state = std::mem::take(&mut iterator.items.borrow_mut()[1]);
                if state.is_none() {
                    return usage("the generator is already running");
                }
                let state = self.call(step, &[state])?;
                state.optional(|state| Ok(copy(&state.seq()?[0]))).inspect(|_| store(1, state.clone()))?
            }
            _ => {
                let mut counter = field(1).int()?;
                self.step(&source, &mut counter, false).inspect(|_| store(1, counter.into()))?
            }
        };
        if item.is_none() {
            store(0, Val::None);
        }
        Ok(item)
    }

    fn advance_zip(&mut self, zip: &Seq, is_strict: bool) -> Res<Option<Val>> {
        let (fields, mut items) = (zip.items.borrow(), Items::new());
        for (position, source) in fields[1..].iter().enumerate() {
            match self.next(source)? {
                Some(item) => items.push(item),
                None if !is_strict => return Ok(None),
                None if items.is_empty() => {}
                None => return usage("the sequences differ in length"),
            }
            if !items.is_empty() && items.len() <= position {
                return usage("the sequences differ in length");
            }
        }
        Ok((!items.is_empty()).then(|| Val::sequence(builtin::TUPLE, items)))
    }

    /// Shows the items to `visit` until it returns true, and tells whether it did. A set is taken in any order.
    #[inline]
    pub fn find(&mut self, source: &Val, mut visit: impl FnMut(&mut Self, Val) -> Res<bool>) -> Res<bool> {
        if !source.is_iterator() {
            for item in source.items()? {
                if visit(self, item)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        for _ in 0..MAX_ITEMS {
            self.tick()?;
            let Some(item) = self.next(source)? else { return Ok(false) };
            if visit(self, item)? {
                return Ok(true);
            }
        }
        usage("the sequence is too long")
    }

    /// All that a loop would see.
    #[inline]
    pub fn items(&mut self, source: &Val) -> Res<Items> {
        self.unordered_items(source.iterable()?)
    }

    /// The same for work whose result does not depend on the order, which can therefore take a set.
    #[inline]
    pub fn unordered_items(&mut self, source: &Val) -> Res<Items> {
        if !source.is_iterator() {
            return source.items();
        }
        let mut items = Items::new();
        self.find(source, |_, item| {
            items.push(item);
            Ok(false)
        })?;
        Ok(items)
    }
}
