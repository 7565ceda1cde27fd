use rewright_ir::{Dominance, OpId};
use rewright_toy::{body_text, generic, ops, with_function};

#[test]
fn use_lists_follow_replacement_and_erasure() {
    let text = with_function(&generic("%0 = input; %1 = neg %0; %2 = add %1 %1; return %2 %1"), |machine, function| {
        let (ir, neg) = (machine.ir, ops(machine, function, "toy.neg")[0]);
        let (input, negated) = (ir.operand(neg, 0), ir.result(neg, 0));
        assert_eq!((ir.uses(input).count(), ir.uses(negated).count()), (1, 3));
        machine.editor.replace_uses(ir, negated, input, OpId::NONE);
        machine.editor.erase(ir, neg);
        assert!(ir.is_erased(neg));
        assert_eq!(ir.uses(input).count(), 3);
        body_text(machine, function)
    });
    assert_eq!(text, Ok(generic("%0 = input; %1 = add %0 %0; return %1 %0")));
}

#[test]
fn the_order_of_ops_survives_many_moves_to_one_place() {
    let body = format!("{} return", "print;".repeat(300));
    let done = with_function(&generic(&body), |machine, function| {
        let (ir, prints) = (machine.ir, ops(machine, function, "toy.print"));
        let block = ir.op(prints[0]).block.get();
        for &op in &prints[2..] {
            machine.editor.move_op(ir, op, block, prints[1]);
            assert!(ir.is_before(prints[0], op) && ir.is_before(op, prints[1]) && !ir.is_before(prints[1], op));
        }
        Ok(ir.ops_in(block).collect::<Vec<_>>().windows(2).all(|pair| ir.is_before(pair[0], pair[1])))
    });
    assert_eq!(done, Ok(true));
}

#[test]
fn only_the_head_of_a_diamond_dominates_its_foot() {
    let body = generic("jump ^l ^r; ^l:; jump ^foot; ^r:; jump ^foot; ^foot:; return; ^lost:; jump ^foot");
    let found = with_function(&body, |machine, function| {
        let region = machine.ir.regions(function).next().unwrap();
        let (tree, blocks) = (Dominance::new(machine.ir, region), machine.ir.blocks_in(region).collect::<Vec<_>>());
        assert!(!tree.is_reachable(blocks[4]));
        Ok(blocks[..4].iter().map(|&block| tree.dominates(block, blocks[3])).collect::<Vec<_>>())
    });
    assert_eq!(found, Ok(vec![true, false, false, true]));
}
