//! What staged code came to for earlier ops, as a tree of its questions and their answers.
//!
//! Asking those questions again is much quicker than running the code. Where the answers lead to a leaf, the code would
//! do just what it did then. A real program has few such paths, since its layers and loops repeat.

use crate::trail::{Handles, Query, Trail, Words};
use crate::{Machine, Val};
use hashbrown::HashTable;
use rewright_ir::OpId;
use std::ops::Range;

/// With more nodes than this, all is forgotten.
const CAPACITY: usize = 1 << 16;
/// A kind of op is left alone once it has this many more new paths than repeated ones.
const PATIENCE: i32 = 512;
const START: u32 = u32::MAX;

enum Step<T> {
    Ask(Query),
    Done(T),
    /// The code went on in a way that cannot be noted.
    Open,
}

struct Node<T> {
    parent: u32,
    /// Where the answer that leads here from the parent is in `Tree::answers`.
    answer: Range<u32>,
    step: Step<T>,
}

/// A path is stored in a row, so most nodes come right after their parent, and only forks need a search.
struct Tree<T> {
    nodes: Vec<Node<T>>,
    answers: Vec<u64>,
    forks: HashTable<(u64, u32)>,
}

impl<T> Tree<T> {
    const EMPTY: Tree<T> = Tree { nodes: Vec::new(), answers: Vec::new(), forks: HashTable::new() };

    #[inline(always)]
    fn leads_to(&self, parent: u32, answer: &[u64], node: u32) -> bool {
        let Some(node) = self.nodes.get(node as usize).filter(|node| node.parent == parent) else { return false };
        let known = &self.answers[node.answer.start as usize..node.answer.end as usize];
        // A loop, since for a few words that is quicker than a call to compare memory.
        known.len() == answer.len() && known.iter().zip(answer).all(|(a, b)| a == b)
    }

    #[inline(always)]
    fn fork(&self, parent: u32, answer: &[u64]) -> Option<u32> {
        let hash = hash(parent, answer);
        self.forks.find(hash, |fork| fork.0 == hash && self.leads_to(parent, answer, fork.1)).map(|fork| fork.1)
    }

    #[inline(always)]
    fn follow(&self, parent: u32, answer: &[u64]) -> Option<u32> {
        let next = parent.wrapping_add(1);
        if self.leads_to(parent, answer, next) { Some(next) } else { self.fork(parent, answer) }
    }

    fn add(&mut self, parent: u32, answer: &[u64], step: Step<T>) -> u32 {
        let (node, start) = (self.nodes.len() as u32, self.answers.len() as u32);
        self.answers.extend_from_slice(answer);
        self.nodes.push(Node { parent, answer: start..self.answers.len() as u32, step });
        if parent == START || parent + 1 != node {
            self.forks.insert_unique(hash(parent, answer), (hash(parent, answer), node), |fork| fork.0);
        }
        node
    }
}

pub struct Outcomes<T> {
    tree: Tree<T>,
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
        Outcomes { tree: Tree::EMPTY, misses: Vec::new(), handles: Handles::default(), words: Words::new() }
    }
}

#[inline(always)]
fn hash(from: u32, answer: &[u64]) -> u64 {
    let mix = |hash: u64, &word: &u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = answer.iter().fold(u64::from(from).wrapping_mul(0xD6E8_FEB8_6659_FD93), mix);
    hash ^ hash >> 32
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
        let mut at = self.tree.fork(START, &start);
        while let Some(node) = at {
            let Step::Ask(query) = &self.tree.nodes[node as usize].step else {
                self.misses[class] -= i32::from(self.misses[class] > -PATIENCE);
                let Step::Done(outcome) = &self.tree.nodes[node as usize].step else { return Found::Open };
                return Found::Known(outcome, &self.handles);
            };
            self.words.clear();
            let answer = query.ask(machine, &self.handles).ok();
            let Some(()) = answer.and_then(|answer| self.handles.spell(ir, &answer, &mut self.words)) else {
                return Found::Open;
            };
            at = self.tree.follow(node, &self.words);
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
        machine.trail = Some(Box::new(Trail {
            handles,
            start: start.into(),
            steps: Vec::new(),
            is_spoiled: false,
            has_seen_parts: false,
        }));
    }

    /// Ends what `Found::New` began. The outcome must follow from the steps of the trail, even if that is spoiled.
    #[cold]
    pub fn learn(&mut self, machine: &mut Machine, outcome: impl FnOnce(&Trail) -> Option<T>) {
        let Some(trail) = machine.trail.take() else { return };
        if self.tree.nodes.len() >= CAPACITY {
            self.tree = Tree::EMPTY;
        }
        let leaf = outcome(&trail).map_or(Step::Open, Step::Done);
        let Trail { start, steps, .. } = *trail;
        let (mut parent, mut answer) = (START, start);
        for (step, next) in
            steps.into_iter().map(|(query, next)| (Step::Ask(query), next)).chain([(leaf, Words::new())])
        {
            parent = match self.tree.follow(parent, &answer) {
                Some(known) if matches!(self.tree.nodes[known as usize].step, Step::Ask(_)) => known,
                Some(_) => return,
                None => self.tree.add(parent, &answer, step),
            };
            answer = next;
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
