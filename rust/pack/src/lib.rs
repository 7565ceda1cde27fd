//! A pack holds the host's answer to each question that the core can ask, so that the core can run without the host.
//!
//! It is a cache: whatever it lacks is `Cause::NeedsHost`, and one that is stale or damaged is never used.

mod format;
mod host;
mod record;
mod stamp;
mod store;

pub use host::Pack;
pub use record::{Catalog, record};
pub use stamp::{Watched, stamp};
pub use store::{Shelf, cache_folder, digest};
