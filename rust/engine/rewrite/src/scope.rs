//! What a staged pass can do with its scope.

use crate::{Plan, cse, drive};
use rewright_ir::{OpId, Res};
use rewright_vm::{Frozen, Function, Machine, Val};

/// Calls a function on each root and each isolated op under one. Returns the ops and their results, but for None.
pub fn each(
    machine: &mut Machine,
    roots: &[OpId],
    function: &'static Function,
    arguments: &Frozen,
) -> Res<Vec<(OpId, Frozen)>> {
    let call = |machine: &mut Machine, results: &mut Vec<(OpId, Frozen)>, unit: OpId| {
        let all: Vec<Val> = [unit.into()].into_iter().chain(arguments.thaw().items()?).collect();
        let result = machine.call(function, &all).map_err(|fault| fault.at(machine.ir.op(unit).offset.get()))?;
        results.extend((!result.is_none()).then(|| (unit, result.freeze())));
        Ok(())
    };
    let mut results = machine.for_each_unit(roots, true, |_| Vec::new(), call)?.concat();
    results.sort_by_key(|result| machine.ir.op(result.0).offset.get());
    Ok(results)
}

fn roots(machine: &Machine, scope: &Val) -> Res<Vec<OpId>> {
    let [roots] = scope.parts()?;
    roots.each(|root| machine.live_op(root))
}

rewright_vm::primitives! { PRIMITIVES;
    "StagedScope.apply" (m, scope, rules, canonical, tidy, rewrites_per_op, strategy, options) => {
        let plan = Plan::read([rules, canonical, tidy, rewrites_per_op, strategy, options])?;
        drive(m, &roots(m, scope)?, &plan)?.iter().map(|(_, tally)| tally.firings as i64).sum::<i64>()
    };
    "StagedScope.cse" (m, scope) => cse(m, &roots(m, scope)?)?;
    "StagedScope.each" (m, scope, function, arguments) => {
        let results = each(m, &roots(m, scope)?, function.function()?, &arguments.freeze())?;
        Val::list(results.iter().map(|(unit, result)| Val::tuple([(*unit).into(), result.thaw()])))
    };
    "call_on_copies" (m, function, arguments) => {
        m.call_value(function, arguments.freeze().thaw().items()?.into_vec(), &[])?.freeze().thaw()
    };
}
