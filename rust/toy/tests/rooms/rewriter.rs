use rewright_rewrite::{Plan, cse, drive};
use rewright_toy::{body_text, class, data, function, generic, with_function};
use rewright_vm::{Val, builtin};

/// Replaces the sum of a value and itself with the value.
fn same_sides() -> Val {
    let code = [
        data!["member", 1_u32, 0_u32, "operand0"],
        data!["member", 2_u32, 0_u32, "operand1"],
        data!["binary", 2_u32, "eq", 1_u32, 2_u32],
        data!["branch", 2_u32, true, 5_u32],
        data!["reject"],
        data!["return", 1_u32],
    ];
    data![function(1, 3, code, data![]), 0_u32, "same_sides", data![class("toy.add")], 1_i64, false, true, false]
}

fn rewritten(short: &str, rules: Val, top_down: bool) -> Result<String, String> {
    with_function(&generic(short), |machine, function| {
        let (strategy, options) =
            (data![top_down, true, -1_i64, -1_i64, false, false], Val::mapping(builtin::DICT, []));
        let plan = Plan::read([&rules, &false.into(), &true.into(), &100_i64.into(), &strategy, &options])?;
        drive(machine, &[function], &plan)?;
        body_text(machine, function)
    })
}

#[test]
fn one_rewrite_enables_the_next_in_either_order() {
    for top_down in [true, false] {
        let text =
            rewritten("%0 = input; %1 = add %0 %0; %2 = add %1 %0; %3 = add %2 %1; return %3", same_sides(), top_down);
        assert_eq!(text, Ok(generic("%0 = input; return %0")));
    }
}

#[test]
fn dead_code_goes_but_effects_stay() {
    let text = rewritten("%0 = input; %1 = neg %0; %2 = neg %1; print %0; return; ^lost:; return", data![], true);
    assert_eq!(text, Ok(generic("%0 = input; print %0; return")));
}

#[test]
fn equal_ops_are_merged_unless_they_have_effects() {
    let body = generic("%0 = input; %1 = input; %2 = add %0 %1; %3 = add %1 %0; print %2 %3; print %2 %3; return");
    let text = with_function(&body, |machine, function| {
        cse(machine, &[function])?;
        body_text(machine, function)
    });
    assert_eq!(text, Ok(generic("%0 = input; %1 = input; %2 = add %0 %1; print %2 %2; print %2 %2; return")));
}
