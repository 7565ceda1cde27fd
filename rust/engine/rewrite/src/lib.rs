//! Transformations that know no op: the worklist driver, and common subexpressions.

mod cse;
mod driver;
mod rules;

pub use cse::cse;
pub use driver::{Event, Plan, Tally, drive};
pub use rules::Rule;
