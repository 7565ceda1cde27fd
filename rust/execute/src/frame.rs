//! One run of a program.

use crate::floats::{fused, narrowed, widened};
use crate::memory::{Bytes, View};
use crate::program::{Action, Program};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lane {
    pub bits: i64,
    /// 0 if it is sound, and otherwise the host's number for the op that is to blame.
    pub poison: u32,
}

/// A value of the host's, which is only passed along unless it is memory.
pub struct Object<H, B> {
    pub handle: H,
    pub view: Option<View<B>>,
}

/// Why a run stopped. The instruction at `Frame::address` has not been carried out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// The instruction is the host's, or its behaviour is undefined. Its steps are charged.
    Host,
    OutOfSteps,
    /// The host gets a turn, for signals and other threads.
    Pause,
}

/// A few milliseconds' worth.
const INSTRUCTIONS_PER_TURN: u32 = 1 << 20;

pub struct Frame<H, B> {
    program: Arc<Program>,
    pub registers: Vec<Lane>,
    pub slots: Vec<Option<Arc<Object<H, B>>>>,
    pub address: usize,
    noise: u64,
}

impl<H, B: Bytes> Frame<H, B> {
    pub fn new(program: Arc<Program>, seed: u64) -> Self {
        Frame {
            registers: program.registers.clone(),
            slots: vec![None; program.slots],
            address: 0,
            noise: seed,
            program,
        }
    }

    /// Goes on from `address`, and takes what it uses from `steps`.
    pub fn run(&mut self, steps: &mut u64) -> Stop {
        let (program, slots) = (&*self.program, &mut self.slots[..]);
        let mut registers = Registers(&mut self.registers);
        let (mut address, mut left, mut stop) = (self.address, *steps, Stop::Pause);
        for _ in 0..INSTRUCTIONS_PER_TURN {
            let instruction = &program.instructions[address];
            let Some(rest) = left.checked_sub(instruction.steps.into()) else {
                stop = Stop::OutOfSteps;
                break;
            };
            left = rest;
            let Some(next) = carry_out(&instruction.action, address, program, &mut registers, slots, &mut self.noise)
            else {
                stop = Stop::Host;
                break;
            };
            address = next;
        }
        (self.address, *steps) = (address, left);
        stop
    }
}

struct Registers<'a>(&'a mut [Lane]);

impl Registers<'_> {
    #[inline(always)]
    fn get(&self, register: u32) -> Lane {
        self.0[register as usize]
    }

    #[inline(always)]
    fn set(&mut self, register: u32, bits: i64, poison: u32) {
        self.0[register as usize] = Lane { bits, poison };
    }

    #[inline(always)]
    fn combine(&mut self, [to, a, b]: [u32; 3], function: impl FnOnce(i64, i64) -> i64) {
        let (a, b) = (self.get(a), self.get(b));
        self.set(to, function(a.bits, b.bits), a.poison.max(b.poison));
    }

    #[inline(always)]
    fn locate<B: Bytes>(&self, view: &View<B>, program: &Program, indices: &Range<u32>) -> Option<usize> {
        view.locate(self.0, &program.indices[indices.start as usize..indices.end as usize])
    }
}

#[inline(always)]
fn view_in<H, B>(slots: &[Option<Arc<Object<H, B>>>], slot: u32) -> Option<&View<B>> {
    slots[slot as usize].as_ref()?.view.as_ref()
}

/// Gives the next address, or None for the host to go on.
#[inline(always)]
fn carry_out<H, B: Bytes>(
    action: &Action,
    address: usize,
    program: &Program,
    registers: &mut Registers,
    slots: &mut [Option<Arc<Object<H, B>>>],
    noise: &mut u64,
) -> Option<usize> {
    match *action {
        Action::Integers(function, width, operands) => registers.combine(operands, |a, b| function.of(width, a, b)),
        Action::Floats(function, kind, operands) => registers.combine(operands, |a, b| function.of(kind, a, b)),
        Action::Fused(kind, [to, a, b, c]) => {
            let [a, b, c] = [a, b, c].map(|register| registers.get(register));
            let result = fused(kind, [a, b, c].map(|lane| widened(kind, lane.bits)));
            registers.set(to, narrowed(kind, result), a.poison.max(b.poison).max(c.poison));
        }
        Action::Blur(kind, operands) => registers.combine(operands, |a, amount| {
            narrowed(kind, widened(kind, a) * (1.0 + f64::from_bits(amount as u64) * uniform(noise)))
        }),
        Action::Select([to, condition, a, b]) => {
            let condition = registers.get(condition);
            let chosen = registers.get(if condition.bits != 0 { a } else { b });
            registers.set(to, chosen.bits, chosen.poison.max(condition.poison));
        }
        Action::Cast { from, to, is_signed, registers: [result, a], origin } => {
            let a = registers.get(a);
            let bits = from.cast(a.bits, to, is_signed);
            registers.set(result, bits.unwrap_or(0), if a.poison == 0 && bits.is_none() { origin } else { a.poison });
        }
        Action::Bitcast(format, [to, a]) => registers.combine([to, a, a], |a, _| format.with_bits(a)),
        Action::PoisonIf([to, a, condition], origin) => {
            let (a, condition) = (registers.get(a), registers.get(condition));
            let earlier = a.poison.max(condition.poison);
            registers.set(to, a.bits, if earlier == 0 && condition.bits != 0 { origin } else { earlier });
        }
        Action::Move([to, a]) => registers.combine([to, a, a], |a, _| a),
        Action::MoveObject([to, a]) => slots[to as usize] = slots[a as usize].clone(),
        Action::Release(slot) => slots[slot as usize] = None,
        Action::Size(to, slot, axis) => registers.set(to, *view_in(slots, slot)?.shape.get(axis as usize)? as i64, 0),
        Action::Load(format, to, slot, ref indices) => {
            let view = view_in(slots, slot)?;
            let lane = view.load(registers.locate(view, program, indices)?, format);
            registers.set(to, lane.bits, lane.poison);
        }
        Action::Store(format, value, slot, ref indices) => {
            let view = view_in(slots, slot)?;
            view.store(registers.locate(view, program, indices)?, format, registers.get(value));
        }
        Action::RequireSound(a) if registers.get(a).poison != 0 => return None,
        Action::RequireFalse(a) if registers.get(a) != Lane::default() => return None,
        Action::Jump(target) => return Some(target as usize),
        Action::JumpUnless(a, target) if registers.get(a).bits == 0 => return Some(target as usize),
        Action::Enter(link, target) => {
            registers.set(link, address as i64 + 1, 0);
            return Some(target as usize);
        }
        Action::Return(link) => return Some(registers.get(link).bits as usize),
        Action::Host => return None,
        Action::RequireSound(_) | Action::RequireFalse(_) | Action::JumpUnless(..) | Action::Nothing => {}
    }
    Some(address + 1)
}

/// A number from -1 to 1, by Knuth's 64-bit linear congruential generator.
fn uniform(state: &mut u64) -> f64 {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    *state as i64 as f64 / i64::MAX as f64
}
