//! A scannerless parser for types and attributes.

mod affine;
mod aliases;
mod attributes;
mod dialects;
mod elements;
mod locations;
mod numbers;
mod resources;
mod spellings;
mod tokens;
mod types;

pub use attributes::fresh_distinct_ids;
pub use locations::Location;
pub(crate) use tokens::is_bare_word;

use crate::check::too_deep;
use crate::source::BYTE_ORDER_MARK;
use crate::{Attr, Data, MAX_DEPTH, Resource, Source, deep};
use foldhash::HashMap;
use parking_lot::Mutex;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

pub type Parsed<T> = Result<T, Box<SyntaxError>>;

/// A clone can parse another part of the file on another thread. It sees the aliases defined so far.
#[derive(Clone)]
pub struct Parser<'a> {
    pub text: &'a [u8],
    /// The first byte of the next token.
    pub pos: usize,
    pub source: &'a Arc<Source>,
    depth: usize,
    /// How many more bytes aliases and wide numbers may stand for.
    expansion_left: u64,
    aliases: aliases::Aliases<'a>,
    spellings: spellings::Spellings<'a>,
    file: Arc<Mutex<FileTables>>,
}

/// What all the parsers of one file share.
#[derive(Default)]
struct FileTables {
    resources: HashMap<String, Resource>,
    other_resources: resources::OtherResources,
    distincts: HashMap<u32, Attr>,
    distinct_ids: Option<u64>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Arc<Source>) -> Parser<'a> {
        let text = &source.text[..];
        let mut parser = Parser {
            text,
            pos: 0,
            source,
            depth: 0,
            expansion_left: (64 << 20) + 256 * text.len() as u64,
            aliases: Default::default(),
            spellings: Default::default(),
            file: Arc::default(),
        };
        parser.advance(if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
        parser
    }

    #[cold]
    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        self.error_at(self.pos, message)
    }

    #[cold]
    pub fn error_at<T>(&self, offset: usize, message: impl Into<String>) -> Parsed<T> {
        Err(Box::new(SyntaxError { offset, message: message.into() }))
    }

    fn located<T>(&self, offset: usize, result: Result<T, String>) -> Parsed<T> {
        result.or_else(|message| self.error_at(offset, message))
    }

    /// Checks and interns what was read from `start` on.
    fn build(&self, start: usize, data: Data) -> Parsed<Attr> {
        self.located(start, Attr::checked(data))
    }

    fn within_depth(&self, start: usize, attr: Attr) -> Parsed<Attr> {
        if attr.depth() > MAX_DEPTH { self.error_at(start, too_deep()) } else { Ok(attr) }
    }

    /// Runs one level of a recursive rule.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return self.error(too_deep());
        }
        self.depth += 1;
        let result = deep(|| rule(self));
        self.depth -= 1;
        result
    }

    /// Runs `rule` at another place in the text.
    fn detour<T>(&mut self, offset: usize, rule: impl FnOnce(&mut Self) -> T) -> T {
        let resume = std::mem::replace(&mut self.pos, offset);
        let result = rule(self);
        self.pos = resume;
        result
    }

    /// Accounts for short text that stands for much more, so that a small file cannot exhaust memory.
    fn expand(&mut self, offset: usize, bytes: u64) -> Parsed<()> {
        self.check_expansion(offset, bytes)?;
        self.expansion_left -= bytes;
        Ok(())
    }

    fn check_expansion(&self, offset: usize, bytes: u64) -> Parsed<()> {
        if bytes > self.expansion_left {
            return self.error_at(offset, "the input is too large once its aliases and constants are expanded");
        }
        Ok(())
    }

    /// Items between commas, up to and including `close`.
    fn list_until<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.eat(close) {
            return Ok(items);
        }
        loop {
            items.push(item(self)?);
            if self.eat(close) {
                return Ok(items);
            }
            if !self.eat(b',') {
                return self.error(format!("expected ',' or '{}'", close as char));
            }
        }
    }
}
