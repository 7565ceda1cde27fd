//! What each primitive may touch. That decides for which other ops the work of a staged function can be used again.

use crate::Machine;
use std::ops::BitOr;

/// A set of the kinds below.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Access(u8);

impl Access {
    /// Nothing but its arguments, the types of values and the classes of ops.
    pub const PURE: Access = Access(0);
    /// What the op that is its first argument has itself: attributes, operands, results, regions and successors.
    pub const OWN: Access = Access(1);
    /// What a region or a block holds.
    pub const INSIDE: Access = Access(2);
    /// Anything in the module, which it only reads.
    pub const READS: Access = Access(4);
    /// It adds to the op, region or block that is its first argument, or says where to build.
    pub const BUILDS: Access = Access(8);
    /// Anything at all. This is the default.
    pub const UNKNOWN: Access = Access(16);

    #[inline(always)]
    pub fn is_within(self, allowed: Access) -> bool {
        self.0 & !allowed.0 == 0
    }
}

impl BitOr for Access {
    type Output = Access;

    #[inline(always)]
    fn bitor(self, other: Access) -> Access {
        Access(self.0 | other.0)
    }
}

impl Machine<'_> {
    /// Declares that the running code has touched something that no primitive has declared.
    #[inline]
    pub fn touch_unknown(&mut self) {
        self.accessed = self.accessed | Access::UNKNOWN;
        self.spoil_trail();
    }
}
