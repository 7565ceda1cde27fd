//! The smallest pieces of the format, read within bounds.

use crate::format::{ALIGNED, PADDING};
use rewright_ir::{Res, invalid};
use std::ops::Range;

/// A part of the file that is still to be read.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    /// The file, up to the end of this part.
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Cursor<'a> {
        Cursor { bytes, at: 0 }
    }

    #[cold]
    pub fn damaged<T>(&self, problem: impl std::fmt::Display) -> Res<T> {
        invalid(format!("the bytecode is damaged or cut short at byte {}: {problem}", self.at))
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// Where the rest lies in the file.
    pub fn range(&self) -> Range<usize> {
        self.at..self.bytes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.at == self.bytes.len()
    }

    pub fn finish(&self) -> Res<()> {
        if self.is_empty() { Ok(()) } else { self.damaged("there are bytes left over") }
    }

    pub fn take(&mut self, length: u64) -> Res<Cursor<'a>> {
        if length > self.rest().len() as u64 {
            return self.damaged(format_args!("it needs {length} more bytes, but has {}", self.rest().len()));
        }
        let start = self.at;
        self.at += length as usize;
        Ok(Cursor { bytes: &self.bytes[..self.at], at: start })
    }

    pub fn byte(&mut self) -> Res<u8> {
        Ok(self.take(1)?.rest()[0])
    }

    pub fn truth(&mut self) -> Res<bool> {
        match self.byte()? {
            byte @ (0 | 1) => Ok(byte == 1),
            _ => self.damaged("expected a boolean"),
        }
    }

    /// The zeros at the low end of the first byte count the bytes that follow.
    pub fn number(&mut self) -> Res<u64> {
        let first = self.byte()?;
        if first & 1 == 1 {
            return Ok(u64::from(first >> 1));
        }
        let more = first.trailing_zeros();
        let high = little_endian(self.take(more.into())?.rest());
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub fn signed(&mut self) -> Res<i64> {
        self.number().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    pub fn flagged(&mut self) -> Res<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    pub fn small(&mut self) -> Res<u32> {
        u32::try_from(self.number()?).or_else(|_| self.damaged("a number is too large"))
    }

    /// How many items follow. Each takes a byte at least, which bounds the memory that a count can ask for.
    pub fn count(&mut self) -> Res<usize> {
        let count = self.number()?;
        let mut ahead = *self;
        ahead.take(count).map(|_| count as usize)
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Res<T>) -> Res<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    pub fn blob(&mut self) -> Res<Cursor<'a>> {
        let length = self.number()?;
        self.take(length)
    }

    pub fn until_zero(&mut self) -> Res<&'a [u8]> {
        let length = self.rest().iter().position(|&byte| byte == 0).unwrap_or(self.rest().len());
        Ok(&self.take(length as u64 + 1)?.rest()[..length])
    }

    pub fn lookup<'t, T>(&self, table: &'t [T], index: u64, what: &str) -> Res<&'t T> {
        let found = usize::try_from(index).ok().and_then(|index| table.get(index));
        found.map_or_else(|| self.damaged(format_args!("there is no {what} {index}")), Ok)
    }

    /// Reads an index into `table`.
    pub fn entry<'t, T>(&mut self, table: &'t [T], what: &str) -> Res<&'t T> {
        let index = self.number()?;
        self.lookup(table, index, what)
    }

    pub fn align(&mut self, alignment: u32) -> Res<()> {
        if !alignment.is_power_of_two() {
            return self.damaged("an alignment is not a power of two");
        }
        let padding = self.take((self.at as u64).wrapping_neg() % u64::from(alignment))?;
        if padding.rest().iter().all(|&byte| byte == PADDING) { Ok(()) } else { self.damaged("expected padding") }
    }

    pub fn section(&mut self) -> Res<(u8, Cursor<'a>)> {
        let (id, length) = (self.byte()?, self.number()?);
        if id & ALIGNED != 0 {
            let alignment = self.small()?;
            self.align(alignment)?;
        }
        Ok((id & !ALIGNED, self.take(length)?))
    }
}

/// Of at most eight bytes.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}
