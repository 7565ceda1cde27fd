//! The greedy driver: applies rules until none matches, and revisits whatever an edit touched.

use crate::guards::{Candidate, Context, Shortlist, context_of, shortlist};
use crate::plan::{Plan, Tally};
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use rewright_ir::{FRESH, Fault, Ir, NESTED, OpId, QUEUED, Res, SHARED, Traits, invalid};
use rewright_vm::schema::{Role, Schema};
use rewright_vm::{Class, Found, Function, Machine, Outcomes, Val};
use std::collections::VecDeque;
use std::sync::Arc;

const WIDE: usize = 32;

type Candidates = Arc<[Candidate]>;
type Shortlists = HashMap<Context, (u32, Shortlist)>;

/// What the threads of one run have loaded.
#[derive(Default)]
struct Loaded {
    by_class: HashMap<u32, Candidates>,
    /// The place of each rule's tally, by its number. Folding has place 0.
    tallies: HashMap<u32, usize>,
}

pub(crate) struct Driver<'d> {
    pub plan: &'d Plan<'d>,
    loaded: &'d Mutex<Loaded>,
    shortlists: Shortlists,
    /// How many of the rules of a shortlist fail.
    failures: Outcomes<usize>,
    pub tallies: Vec<Tally>,
    worklist: Vec<OpId>,
    /// Wide ops wait here until the worklist is empty, so that they are not tried anew for each of their neighbours.
    waiting: Vec<OpId>,
    /// The ops that have a region of several blocks.
    pub branching: Vec<OpId>,
    /// The rewrites of this unit so far, and how many more it may have before it is taken to be in a cycle.
    pub rewrites: u64,
    pub budget: u64,
    pub recent: VecDeque<&'static Function>,
    unit: OpId,
}

/// Rewrites what is inside the roots. Returns what each rule did, by its number, and without one what folding did.
pub fn drive(machine: &mut Machine, roots: &[OpId], plan: &Plan) -> Res<Vec<(Option<u32>, Tally)>> {
    if machine.editor.listening {
        return rewright_ir::usage("rules cannot be applied from inside a rule");
    }
    let loaded = Mutex::<Loaded>::default();
    let start = |_: &mut Machine| Driver {
        plan,
        loaded: &loaded,
        shortlists: HashMap::default(),
        tallies: Vec::new(),
        worklist: Vec::new(),
        waiting: Vec::new(),
        failures: Outcomes::default(),
        branching: Vec::new(),
        rewrites: 0,
        budget: 0,
        recent: VecDeque::new(),
        unit: OpId::NONE,
    };
    let drivers =
        machine.for_each_unit(roots, plan.may_share, start, |machine, driver, unit| driver.run(machine, unit))?;
    let total = |place: usize| {
        drivers.iter().filter_map(|driver| driver.tallies.get(place)).fold(Tally::default(), |total, tally| Tally {
            tries: total.tries + tally.tries,
            firings: total.firings + tally.firings,
            time: total.time + tally.time,
        })
    };
    let mut totals = vec![(None, total(0))];
    totals.extend(loaded.lock().tallies.iter().map(|(&number, &place)| (Some(number), total(place))));
    totals.sort_by_key(|total| total.0);
    Ok(totals)
}

/// Moves each op of a walk behind the ops inside it.
fn post_order(ir: &Ir, walk: &[OpId]) -> Vec<OpId> {
    let (mut ordered, mut open) = (Vec::with_capacity(walk.len()), Vec::new());
    for &op in walk {
        while let Some(done) = open.pop_if(|last| *last != ir.parent(op)) {
            ordered.push(done);
        }
        open.push(op);
    }
    ordered.extend(open.iter().rev());
    ordered
}

impl Driver<'_> {
    fn run(&mut self, machine: &mut Machine, unit: OpId) -> Res<()> {
        let ir: &Ir = machine.ir;
        let outer_origin = machine.editor.origin;
        (self.unit, self.rewrites) = (unit, 0);
        machine.editor.listening = true;
        machine.editor.constants.reset(if self.plan.share_constants { unit } else { OpId::NONE });
        let mut shortlists = std::mem::take(&mut self.shortlists);
        let result = self.converge(machine, &mut shortlists);
        self.shortlists = shortlists;
        let editor = &mut machine.editor;
        self.worklist.drain(..).chain(self.waiting.drain(..)).for_each(|op| ir.op(op).mark(QUEUED, false));
        self.branching.clear();
        editor.created.drain(..).for_each(|op| ir.op(op).mark(FRESH, false));
        editor.touched.clear();
        editor.erased.clear();
        editor.constants.reset(OpId::NONE);
        (editor.listening, editor.origin, editor.rule) = (false, outer_origin, 0);
        result
    }

    /// A rule may look at anything, so the neighbours of an edit are not all that can match after it. Only a sweep
    /// over all ops that changes nothing shows that no rule does.
    fn converge(&mut self, machine: &mut Machine, shortlists: &mut Shortlists) -> Res<()> {
        for sweep in 0..self.plan.max_sweeps {
            let changes = machine.editor.changes;
            // Turning round lets a chain of matches end in one sweep, whichever way it runs.
            self.queue_all(machine, sweep == 0, self.plan.top_down == (sweep < 2 || sweep % 2 == 1));
            if !self.drain(machine, shortlists)? {
                break;
            } else if machine.editor.changes == changes {
                return Ok(());
            }
        }
        if !self.plan.must_converge {
            return Ok(());
        }
        let message =
            format!("rewriting this '{}' did not converge within the given limits", machine.ir.name(self.unit));
        invalid(message).map_err(|fault: Fault| fault.at(machine.ir.op(self.unit).offset.get()))
    }

    fn queue_all(&mut self, machine: &mut Machine, is_first: bool, top_down: bool) {
        let ir: &Ir = machine.ir;
        self.branching.push(self.unit);
        for op in ir.walk_where(self.unit, |op| !ir.is(op, Traits::ISOLATED | Traits::FIXED_BODY)) {
            ir.op(op).mark(QUEUED, true);
            ir.op(op).mark(SHARED, !is_first && ir.op(op).has(SHARED));
            self.worklist.push(op);
            if ir.op(op).has(NESTED) && !ir.is(op, Traits::ISOLATED) && ir.regions(op).len() > 0 {
                self.branching.push(op);
            }
        }
        if is_first {
            self.budget = (self.worklist.len() as u64 + 100).saturating_mul(self.plan.rewrites_per_op);
            let constants = self.worklist.iter().filter(|&&op| self.plan.tidy && ir.is(op, Traits::CONSTANT));
            constants.for_each(|&op| machine.editor.share(ir, op));
        }
        if top_down {
            self.worklist.reverse();
        } else if is_first {
            self.worklist = post_order(ir, &self.worklist);
        }
    }

    /// Works until the worklist is empty. False if the limit on rewrites ends it sooner.
    fn drain(&mut self, machine: &mut Machine, shortlists: &mut Shortlists) -> Res<bool> {
        let ir: &Ir = machine.ir;
        loop {
            if self.plan.tidy && self.plan.simplify_regions {
                self.remove_unreachable(machine);
            }
            self.absorb(machine);
            if self.worklist.is_empty() {
                std::mem::swap(&mut self.worklist, &mut self.waiting);
            }
            if self.worklist.is_empty() {
                return Ok(true);
            }
            while let Some(op) = self.worklist.pop() {
                ir.op(op).mark(QUEUED, false);
                if ir.is_erased(op) {
                    machine.editor.recycle(ir, op);
                    continue;
                } else if self.rewrites >= self.plan.max_rewrites {
                    return Ok(false);
                }
                machine.tick()?;
                self.visit(machine, op, shortlists)?;
                self.absorb(machine);
            }
        }
    }

    /// Queues what the last step touched, in program order where that is known.
    #[inline]
    fn absorb(&mut self, machine: &mut Machine) {
        let (ir, editor): (&Ir, _) = (machine.ir, &mut machine.editor);
        if editor.touched.is_empty() && editor.created.is_empty() && editor.erased.is_empty() {
            return;
        }
        for op in editor.touched.drain(..).chain(editor.created.drain(..).rev()) {
            let record = ir.op(op);
            record.mark(FRESH, false);
            if !record.has(QUEUED | rewright_ir::ERASED) && self.is_inside(ir, op) {
                record.mark(QUEUED, true);
                let width = ir.operands(op).len() + ir.regions(op).len() + ir.successor_uses(op).len();
                if width > WIDE { &mut self.waiting } else { &mut self.worklist }.push(op);
            }
        }
        while let Some(op) = editor.erased.pop() {
            editor.recycle(ir, op);
        }
    }

    #[inline]
    fn is_inside(&self, ir: &Ir, op: OpId) -> bool {
        let parent = ir.parent(op);
        parent == self.unit
            || (!ir.is(parent, Traits::FIXED_BODY) && ir.ancestors(parent).any(|outer| outer == self.unit))
    }

    fn remove_unreachable(&mut self, machine: &mut Machine) {
        let ir: &Ir = machine.ir;
        let mut seen = HashSet::default();
        for op in self.branching.drain(..).filter(|&op| !ir.is_erased(op) && seen.insert(op)) {
            for region in ir.regions(op).filter(|&region| ir.region(region).first.get() != ir.region(region).last.get())
            {
                let reachable: HashSet<_> = ir.reachable_blocks(region).into_iter().collect();
                let dead: Vec<_> = ir.blocks_in(region).filter(|block| !reachable.contains(block)).collect();
                // The blocks of an unknown op may be entered in ways that we cannot see.
                if !ir.is(op, Traits::UNREGISTERED) {
                    dead.into_iter().for_each(|block| machine.editor.erase_block(ir, block));
                }
            }
        }
    }

    #[inline]
    fn visit(&mut self, machine: &mut Machine, op: OpId, shortlists: &mut Shortlists) -> Res<()> {
        let ir: &Ir = machine.ir;
        let def = ir.def(op);
        let is_constant = |value| ir.is(ir.definer(value), Traits::CONSTANT);
        let commutes = def.traits.any(Traits::COMMUTATIVE) && ir.count(op, Role::Operand) >= 2;
        machine.editor.rule = 0;
        if self.plan.tidy {
            if ir.is_dead(op) {
                machine.editor.erase(ir, op);
                return Ok(());
            }
            if def.traits.any(Traits::CONSTANT) {
                machine.editor.share(ir, op);
                if ir.is_erased(op) {
                    return Ok(());
                }
            } else if let Some(meaning) = def.hooks.meaning
                && ir.operands(op).all(is_constant)
                && self.attempt(machine, op, None, meaning)?
            {
                return Ok(());
            } else if commutes && is_constant(ir.operand(op, 0)) && !is_constant(ir.operand(op, 1)) {
                machine.editor.swap_operands(ir, op);
                machine.editor.keeps_meaning = true;
                machine.editor.modified(ir, op);
                machine.editor.keeps_meaning = false;
            }
        }
        let context = context_of(ir, op);
        let number = shortlists.len() as u32;
        let (number, rules) = match shortlists.get(&context) {
            Some(known) => known,
            None => {
                let all = self.plan.observer.is_some() || !rewright_ir::caches_are_on();
                let new = shortlist(&self.load(def.class)?, context, commutes, all);
                shortlists.entry(context).or_insert((number, new))
            }
        };
        if rules.is_empty() { Ok(()) } else { self.try_rules(machine, op, *number, rules) }
    }

    /// Skips the rules that are known to fail on such an op. One who watches must hear of each of them.
    fn try_rules(&mut self, machine: &mut Machine, op: OpId, number: u32, rules: &Shortlist) -> Res<()> {
        let found = if self.plan.observer.is_some() {
            Found::Open
        } else {
            self.failures.find(machine, op, number, &Val::None)
        };
        let (mut failed, is_new) = match found {
            Found::Known(&failed, _) => (failed, false),
            other => (0, matches!(other, Found::New)),
        };
        let mut result = Ok(false);
        for (rule, swapped) in &rules[failed..] {
            if *swapped {
                machine.editor.swap_operands(machine.ir, op);
            }
            result = self.attempt(machine, op, Some(rule), rule.function);
            if !matches!(result, Ok(false)) {
                break;
            } else if *swapped {
                machine.editor.swap_operands(machine.ir, op);
            }
            failed += usize::from(machine.trail.as_ref().is_some_and(|trail| !trail.is_spoiled));
        }
        if is_new {
            self.failures.learn(machine, |_| Some(failed));
        }
        result.map(drop)
    }

    #[cold]
    fn load(&self, class: &'static Class) -> Res<Candidates> {
        if let Some(known) = self.loaded.lock().by_class.get(&class.id) {
            return Ok(known.clone());
        }
        let mut rules = self.plan.rules_for(class)?;
        for rule in &mut rules {
            let tallies = &mut self.loaded.lock().tallies;
            let next = tallies.len() + 1;
            rule.tally = *tallies.entry(rule.number).or_insert(next);
        }
        let candidates = rules.into_iter().map(|rule| Candidate::new(rule, class)).collect::<Res<_>>()?;
        Ok(self.loaded.lock().by_class.entry(class.id).or_insert(candidates).clone())
    }
}
