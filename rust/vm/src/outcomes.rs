//! What staged code came to for earlier ops, as a tree of its questions and their answers.
//!
//! Asking those questions again is much quicker than running the code. Where the answers lead to a leaf, the code would
//! do just what it did then. A real program has few such paths, since its layers and loops repeat.

use crate::trail::{Handles, Query, Trail, Words};
use crate::{Machine, Val};
use hashbrown::HashTable;
use rewright_ir::OpId;

/// With more edges than this, all is forgotten.
const CAPACITY: usize = 1 << 16;
/// A kind of op is left alone once it has this many more new paths than repeated ones.
const PATIENCE: i32 = 512;
const START: u32 = u32::MAX;

enum Node<T> {
    Ask(Query),
    Done(T),
    /// The code went on in a way that cannot be noted.
    Open,
}

struct Edge {
    from: u32,
    to: u32,
    answer: Words,
}

pub struct Outcomes<T> {
    nodes: Vec<Node<T>>,
    edges: HashTable<Edge>,
    /// By class: its new paths, less its repeated ones.
    misses: Vec<i32>,
    /// Those of the last search.
    handles: Handles,
    words: Words,
}

pub enum Found<'o, T> {
    Known(&'o T, &'o Handles),
    /// Run the code, and then call `learn`. Its questions are being noted.
    New,
    /// Just run the code.
    Open,
}

impl<T> Default for Outcomes<T> {
    fn default() -> Self {
        Outcomes {
            nodes: Vec::new(),
            edges: HashTable::new(),
            misses: Vec::new(),
            handles: Handles::default(),
            words: Words::new(),
        }
    }
}

#[inline(always)]
fn hash(from: u32, answer: &[u64]) -> u64 {
    let mix = |hash: u64, &word: &u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = answer.iter().fold(u64::from(from).wrapping_mul(0xD6E8_FEB8_6659_FD93), mix);
    hash ^ hash >> 32
}

#[inline(always)]
fn follow(edges: &HashTable<Edge>, from: u32, answer: &[u64]) -> Option<u32> {
    // A loop, since for a few words that is quicker than a call to compare memory.
    let same = |known: &[u64]| known.len() == answer.len() && known.iter().zip(answer).all(|(a, b)| a == b);
    edges.find(hash(from, answer), |edge| edge.from == from && same(&edge.answer)).map(|edge| edge.to)
}

impl<T> Outcomes<T> {
    /// The code must depend on nothing but the op, `salt` and `other`, which is a handle or None.
    #[inline(always)]
    pub fn find(&mut self, machine: &mut Machine, op: OpId, salt: u32, other: &Val) -> Found<'_, T> {
        let (ir, class) = (machine.ir, machine.ir.op(op).class() as usize);
        if self.misses.len() <= class {
            self.misses.resize(class + 1, 0);
        }
        if self.misses[class] > PATIENCE || machine.trail.is_some() {
            return Found::Open;
        }
        let signature = machine.signature(op);
        let Some(pattern) = self.handles.start(ir, op).filter(|_| signature != 0) else { return Found::Open };
        let mut start = [u64::from(signature) << 32 | u64::from(salt), pattern, 0];
        if !other.is_none() {
            self.words.clear();
            let Some(()) = self.handles.spell(ir, other, &mut self.words) else { return Found::Open };
            start[2] = self.words[0];
        }
        let mut at = follow(&self.edges, START, &start);
        while let Some(node) = at {
            let Node::Ask(query) = &self.nodes[node as usize] else {
                self.misses[class] -= i32::from(self.misses[class] > -PATIENCE);
                let Node::Done(outcome) = &self.nodes[node as usize] else { return Found::Open };
                return Found::Known(outcome, &self.handles);
            };
            self.words.clear();
            let answer = query.ask(machine, &self.handles).ok();
            let Some(()) = answer.and_then(|answer| self.handles.spell(ir, &answer, &mut self.words)) else {
                return Found::Open;
            };
            at = follow(&self.edges, node, &self.words);
        }
        self.start_trail(machine, op, other, &start);
        Found::New
    }

    #[cold]
    fn start_trail(&mut self, machine: &mut Machine, op: OpId, other: &Val, start: &[u64]) {
        self.misses[machine.ir.op(op).class() as usize] += 1;
        let mut handles = Handles::default();
        handles.start(machine.ir, op);
        handles.spell(machine.ir, other, &mut Words::new());
        machine.trail = Some(Box::new(Trail { handles, start: start.into(), steps: Vec::new(), is_spoiled: false }));
    }

    /// Ends what `Found::New` began. The outcome must follow from the steps of the trail, even if that is spoiled.
    #[cold]
    pub fn learn(&mut self, machine: &mut Machine, outcome: impl FnOnce(&Trail) -> Option<T>) {
        let Some(trail) = machine.trail.take() else { return };
        if self.edges.len() >= CAPACITY {
            self.nodes.clear();
            self.edges.clear();
        }
        let leaf = outcome(&trail).map_or(Node::Open, Node::Done);
        let Trail { start, steps, .. } = *trail;
        let (queries, answers): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        let mut from = START;
        for (answer, node) in [start].into_iter().chain(answers).zip(queries.into_iter().map(Node::Ask).chain([leaf])) {
            from = match follow(&self.edges, from, &answer) {
                Some(known) if matches!(self.nodes[known as usize], Node::Ask(_)) => known,
                Some(_) => return,
                None => {
                    let to = self.nodes.len() as u32;
                    self.nodes.push(node);
                    self.edges.insert_unique(hash(from, &answer), Edge { from, to, answer }, |edge| {
                        hash(edge.from, &edge.answer)
                    });
                    to
                }
            };
        }
    }

    /// Runs code that only reads, unless its outcome is known.
    #[inline(always)]
    pub fn recall(
        &mut self,
        machine: &mut Machine,
        (op, salt, other): (OpId, u32, &Val),
        run: impl FnOnce(&mut Machine) -> rewright_ir::Res<T>,
    ) -> rewright_ir::Res<T>
    where
        T: Clone,
    {
        match self.find(machine, op, salt, other) {
            Found::Known(outcome, _) => Ok(outcome.clone()),
            Found::Open => run(machine),
            Found::New => {
                let result = run(machine);
                self.learn(machine, |trail| result.as_ref().ok().filter(|_| !trail.is_spoiled).cloned());
                result
            }
        }
    }
}
