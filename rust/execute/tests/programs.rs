use rewright_execute::{Bytes, Frame, Lane, Object, Program, Spelled, Stop, View};
use std::cell::Cell;
use std::sync::Arc;

struct Owned(Vec<Cell<u8>>);

impl Bytes for Owned {
    fn cells(&self) -> &[Cell<u8>] {
        &self.0
    }
}

type Line<'a> = (&'a str, &'a str, &'a [u32]);

/// Each line costs a step and has its address as a label. A last one stops.
fn frame(registers: &[i64], lines: &[Line]) -> Frame<(), Owned> {
    let registers = registers.iter().map(|&bits| Lane { bits, poison: 0 }).collect();
    let mut program = Program::new(registers, 1, (0..=lines.len() as u32).collect());
    for &(name, formats, operands) in lines.iter().chain(&[("host", "", &[][..])]) {
        program.push(&Spelled { name, formats, steps: 1, operands }).unwrap();
    }
    Frame::new(Arc::new(program), 0)
}

fn first_register(registers: &[i64], line: Line) -> Lane {
    let mut frame = frame(registers, &[line]);
    assert_eq!((frame.run(&mut 9), frame.address), (Stop::Host, 1));
    frame.registers[0]
}

#[test]
fn integers_wrap_and_never_trap() {
    for (name, format, a, b, expected) in [
        ("add", "i7", 63, 1, -64),
        ("mul_high", "i64", -1, -1, -2),
        ("div", "i64", i64::MIN, -1, i64::MIN),
        ("rem_unsigned", "i8", -1, 0, 0),
        ("div_unsigned", "i8", -2, 2, 127),
        ("shl", "i64", 1, 64, 0),
        ("shr", "i5", -3, -1, -1),
        ("shr_unsigned", "i5", -1, 1, 15),
        ("lt_unsigned", "i3", 3, -4, -1),
        ("ctlz", "i9", 1, 1, 8),
        ("cttz", "i9", 0, 0, 9),
    ] {
        assert_eq!(first_register(&[a, b], (name, format, &[0, 0, 1])).bits, expected, "{name}");
    }
}

#[test]
fn conversions_round_once_and_poison_what_does_not_fit() {
    let just_past_a_tie = (1 << 62) + (1 << 38) + 1;
    let nearest = i64::from((just_past_a_tie as f32).to_bits());
    assert_eq!(first_register(&[just_past_a_tie], ("cast", "i64 f32", &[0, 0, 7])).bits, nearest);
    let cast = |name, value: f32| first_register(&[value.to_bits().into()], (name, "f32 i8", &[0, 0, 7]));
    assert_eq!(cast("cast_unsigned", 255.9), Lane { bits: -1, poison: 0 });
    assert_eq!([128.0, -128.9, f32::NAN].map(|value| cast("cast", value).poison), [7, 0, 7]);
}

#[test]
fn poison_spreads_but_not_from_the_side_that_is_not_chosen() {
    let lines: [Line; 5] = [
        ("poison_if", "", &[2, 1, 1, 5]),
        ("select", "", &[3, 0, 2, 1]),
        ("require_sound", "", &[3]),
        ("add", "i8", &[3, 3, 2]),
        ("require_sound", "", &[3]),
    ];
    let mut frame = frame(&[0, -1, 0, 0], &lines);
    assert_eq!((frame.run(&mut 9), frame.address, frame.registers[3].poison), (Stop::Host, 4, 5));
}

#[test]
fn an_endless_loop_pauses_and_meets_its_budget() {
    let (mut frame, mut steps) = (frame(&[0, 1], &[("add", "i64", &[0, 0, 1]), ("jump", "", &[0])]), 2_000_000);
    assert_eq!(frame.run(&mut steps), Stop::Pause);
    assert_eq!((frame.run(&mut steps), steps, frame.registers[0].bits), (Stop::OutOfSteps, 0, 1_000_000));
}

#[test]
#[allow(clippy::arc_with_non_send_sync)]
fn memory_is_reached_only_in_bounds_and_while_it_lives() {
    let words = |words: &[i64]| Owned(words.iter().flat_map(|word| word.to_ne_bytes()).map(Cell::new).collect());
    let run = |index, is_live| {
        let mut frame = frame(&[-300, index, 0], &[("store", "i16", &[0, 0, 1]), ("load", "i16", &[2, 0, 1])]);
        let (positions, data, poison, is_live) = (words(&[2, 0]), words(&[0; 4]), words(&[0; 2]), words(&[is_live]));
        let view = View { shape: vec![2], positions, data, cell_size: 8, poison, is_live, is_bytewise: true };
        frame.slots[0] = Some(Arc::new(Object { handle: (), view: Some(view) }));
        frame.run(&mut 9);
        (frame.address, frame.registers[2].bits)
    };
    assert_eq!(
        [run(0, -1), run(1, -1), run(2, -1), run(-1, -1), run(0, 0)],
        [(2, -300), (2, -300), (0, 0), (0, 0), (0, 0)]
    );
}

#[test]
fn what_is_no_instruction_is_refused() {
    for (name, formats, operands) in [("xor", "f32", &[0, 0, 0][..]), ("add", "i65", &[0, 0, 0]), ("jump", "", &[3])] {
        assert!(Program::new(vec![], 0, vec![]).push(&Spelled { name, formats, steps: 0, operands }).is_err());
    }
}
