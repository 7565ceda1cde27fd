//! Transformations that know no op: the worklist driver, and common subexpressions.

mod attempt;
mod cse;
mod driver;
mod guards;
mod plan;
mod scope;

pub use cse::cse;
pub use driver::drive;
pub use plan::{Event, Plan, Tally};
pub use scope::{PRIMITIVES, each};
