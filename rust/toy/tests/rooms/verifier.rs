use rewright_toy::{generic, ops, with_function};
use rewright_verify::verify;

#[test]
fn each_broken_rule_is_reported_at_its_op() {
    assert_eq!(with_function(&generic("%0 = input; %1 = add %0 %0; return %1"), verify), Ok(()));
    for (short, line, words) in [
        ("%0 = input; %1 = add %0; return", 3, "operand"),
        ("%1 = neg %0; %0 = input; return", 2, "dominate"),
        ("return; print; return", 2, "last"),
        ("print; print", 1, "terminator"),
        ("jump ^l ^r; ^l:; %0 = input; jump ^r; ^r:; return %0", 7, "dominate"),
    ] {
        let error = with_function(&generic(short), verify).unwrap_err();
        assert!(error.starts_with(&format!("toy.mlir:{line}:")) && error.contains(words), "{error}");
    }
}

#[test]
fn a_second_verification_sees_an_edit() {
    let result = with_function(&generic("%0 = input; %1 = neg %0; %2 = neg %1; return"), |machine, function| {
        verify(machine, function)?;
        let (ir, second) = (machine.ir, ops(machine, function, "toy.neg")[1]);
        machine.editor.set_operands(ir, second, &[]);
        verify(machine, function)
    });
    assert!(result.unwrap_err().starts_with("toy.mlir:4:"));
}
