use rewright_toy::{generic, ops, with_function};

fn error(body: &str) -> String {
    with_function(body, |_, _| Ok(())).unwrap_err()
}

#[test]
fn a_value_may_be_used_above_its_definition() {
    let body = generic("jump ^b; ^a:; return %late; ^b:; %late = input; jump ^a");
    let definer = with_function(&body, |machine, function| {
        let (ir, end) = (machine.ir, ops(machine, function, "toy.return")[0]);
        Ok(ir.name(ir.definer(ir.operand(end, 0))))
    });
    assert_eq!(definer, Ok("toy.input"));
}

#[test]
fn mistakes_are_reported_at_their_line() {
    for (short, line, words) in [
        ("%0 = input; return %1", 3, "%1"),
        ("%0 = input; %0 = input; return", 3, "%0"),
        ("jump ^nowhere", 2, "nowhere"),
        ("print; unheard_of", 3, "unknown op 'toy.unheard_of'"),
    ] {
        let error = error(&generic(short));
        assert!(error.starts_with(&format!("toy.mlir:{line}:")) && error.contains(words), "{error}");
    }
}

#[test]
fn a_line_like_an_earlier_one_is_still_checked() {
    let wide = "%wide = \"toy.input\"() : () -> i64";
    let error = error(&format!("{wide}\n{}", generic("%0 = input; %1 = neg %0; %2 = neg %1; %3 = neg %wide; return")));
    assert!(error.starts_with("toy.mlir:6:") && error.contains("i64"), "{error}");
}

#[test]
fn a_text_that_is_cut_anywhere_gives_an_error() {
    let body = generic("%0 = input; jump ^a; ^a:; return %0");
    let last_line = body.rfind('\n').unwrap() + 1;
    (last_line + 1..body.len()).for_each(|end| assert!(error(&body[..end]).contains("error"), "{end}"));
}
