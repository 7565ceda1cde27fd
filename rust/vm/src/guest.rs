//! Lets a room above the VM, such as the reader, offer its own state to the staged functions that it calls.

use crate::{Function, Machine, Val};
use rewright_ir::{Res, usage};
use std::ptr::NonNull;

pub trait Guest<'a> {
    /// Runs the primitive at this position in the guest's table.
    fn call(&mut self, machine: &mut Machine<'a>, primitive: usize, arguments: &[Val]) -> Res<Val>;
}

/// A guest that is lent to the machine, and the value by which staged code knows it.
pub(crate) struct Loan<'a>(NonNull<dyn Guest<'a> + 'a>, std::mem::Discriminant<Val>);

/// Ends a loan, even in a panic.
struct Lender<'l, 'a>(&'l mut Machine<'a>, Option<Loan<'a>>);

impl Drop for Lender<'_, '_> {
    fn drop(&mut self) {
        self.0.guest = self.1.take();
    }
}

impl<'a> Machine<'a> {
    /// Calls a function to which `handle` stands for the guest.
    #[inline]
    pub fn call_hosting(
        &mut self,
        guest: &mut (dyn Guest<'a> + 'a),
        handle: &Val,
        function: &'static Function,
        arguments: &[Val],
    ) -> Res<Val> {
        let outer = self.guest.replace(Loan(guest.into(), std::mem::discriminant(handle)));
        Lender(self, outer).0.call(function, arguments)
    }

    /// The first argument is the guest's handle.
    #[inline]
    pub(crate) fn call_guest(&mut self, handle: &Val, primitive: usize, arguments: &[Val]) -> Res<Val> {
        let Some(Loan(mut guest, kind)) = self.guest.take_if(|loan| loan.1 == std::mem::discriminant(handle)) else {
            return usage(format!("a {} works only in the hook that it was given to", handle.class_name()));
        };
        // SAFETY: `call_hosting` holds the guest's only borrow until it ends the loan, and the loan is taken out of the
        // machine for as long as this reference lives.
        let result = unsafe { guest.as_mut() }.call(self, primitive, arguments);
        self.guest = Some(Loan(guest, kind));
        result
    }
}
