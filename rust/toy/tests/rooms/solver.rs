use rewright_solve::fact;
use rewright_toy::{generic, ops, sure, with_function};
use rewright_vm::Class;

#[test]
fn facts_flow_forward_and_follow_an_edit() {
    let body = generic("%0 = input; %1 = neg %0; %2 = neg %1; %3 = add %0 %2; %4 = neg %3; return %4");
    let depths = with_function(&body, |machine, function| {
        let (ir, depth) = (machine.ir, sure(Class::define("Depth", Vec::new(), None)));
        let negations = ops(machine, function, "toy.neg");
        let last = ir.result(negations[2], 0);
        let before = fact(machine, depth, last)?.int()?;
        machine.editor.set_operands(ir, negations[1], &[ir.operand(negations[0], 0)]);
        Ok((before, fact(machine, depth, last)?.int()?))
    });
    assert_eq!(depths, Ok((3, 2)));
}
