//! Transformations that know no op: the worklist driver, folding, and common subexpressions.

mod absorb;
mod constants;
mod cse;
mod driver;
mod fold;
mod rules;
mod units;

pub use constants::Constants;
pub use driver::{Event, Plan, Tally};
pub use rules::Rule;
