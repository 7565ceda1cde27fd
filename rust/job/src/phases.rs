//! Which part of a job is running, and how long each took.

use crate::Progress;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Reading,
    /// By its position in the pipeline.
    Pass(usize),
    Verifying,
    Writing,
}

pub struct Phases<'p> {
    passes: &'p [String],
    times: BTreeMap<Phase, Duration>,
    current: (Phase, Instant),
    pub progress: Option<Progress>,
}

impl<'p> Phases<'p> {
    pub fn new(passes: &'p [String]) -> Phases<'p> {
        Phases { passes, times: BTreeMap::new(), current: (Phase::Reading, Instant::now()), progress: None }
    }

    pub fn pass_count(&self) -> usize {
        self.passes.len()
    }

    /// Books the time so far to the phase that ends.
    pub fn enter(&mut self, phase: Phase) {
        let (ended, since) = std::mem::replace(&mut self.current, (phase, Instant::now()));
        *self.times.entry(ended).or_default() += self.current.1 - since;
        let label = match phase {
            Phase::Pass(index) => format!("{} (pass {} of {})", self.passes[index], index + 1, self.passes.len()),
            Phase::Verifying => "verifying".into(),
            Phase::Reading | Phase::Writing => return,
        };
        self.progress.iter().for_each(|progress| progress.set_label(label.clone()));
    }

    /// The seconds of each phase, laid out as `mlir-opt` does.
    pub fn report(&mut self) -> String {
        self.enter(Phase::Reading);
        let total: Duration = self.times.values().sum();
        let bar = format!("==={}===", "-".repeat(73));
        let mut text = format!("{bar}\n{:25}... Execution time report ...\n{bar}\n", "");
        text +=
            &format!("  Total Execution Time: {:.4} seconds\n\n  ----Wall Time----  ----Name----", total.as_secs_f64());
        let name = |phase: &Phase| match *phase {
            Phase::Reading => "Parser",
            Phase::Pass(index) => &self.passes[index],
            Phase::Verifying => "Verifier",
            Phase::Writing => "Output",
        };
        for (name, time) in self.times.iter().map(|(phase, time)| (name(phase), time)).chain([("Total", &total)]) {
            text += &format!("\n{:10.4} ({:5.1}%)  {name}", time.as_secs_f64(), 100.0 * time.div_duration_f64(total));
        }
        text
    }
}
