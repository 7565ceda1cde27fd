//! What a run of the driver is to do, as the host's `Scope.apply` gives it.

use rewright_attrs::Attr;
use rewright_ir::{Fault, Frame, OpId, Res, immortal, invalid, usage};
use rewright_vm::{Class, Frozen, Function, Machine, Question, Val, ask, context};
use std::time::Duration;

pub enum Event<'e> {
    Trying,
    /// With the guard that failed.
    Failed(Option<(&'static Function, u32)>),
    /// With the ops that were built.
    Applied(&'e [OpId]),
}

/// Hears of each attempt: the rule's number, or none for a fold, and the root.
pub type Observer<'p> = &'p (dyn Fn(&mut Machine, Option<u32>, OpId, Event) -> Res<()> + Sync);

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub tries: u64,
    pub firings: u64,
    pub time: Duration,
}

#[derive(Clone)]
pub struct Rule {
    /// How the host knows it.
    pub number: u32,
    /// Its place among the tallies of this run.
    pub tally: usize,
    pub function: &'static Function,
    name: &'static str,
    roots: Vec<u32>,
    benefit: i64,
    pub commute: bool,
    pub staged: bool,
    /// Whether it runs even where the canonical rules do not.
    repairs: bool,
    /// The arguments after the root.
    pub options: Vec<Frozen>,
}

impl Rule {
    fn read(source: &Val) -> Res<Rule> {
        let [function, number, name, roots, benefit, commute, staged, repairs] = source.parts()?;
        Ok(Rule {
            number: number.natural()?,
            tally: 0,
            function: function.function()?,
            name: immortal(name.text()?).as_str().unwrap_or_default(),
            roots: roots.each(|root| Ok(root.as_class()?.id))?,
            benefit: benefit.int()?,
            commute: commute.truth()?,
            staged: staged.truth()?,
            repairs: repairs.truth()?,
            options: Vec::new(),
        })
    }
}

pub struct Plan<'p> {
    rules: Vec<Rule>,
    canonical: bool,
    options: Vec<(Attr, Frozen)>,
    /// Whether to fold, share constants and remove dead code.
    pub(crate) tidy: bool,
    /// How many rewrites a function may have for each of its ops, beyond a fixed allowance.
    pub(crate) rewrites_per_op: u64,
    pub(crate) top_down: bool,
    pub(crate) simplify_regions: bool,
    pub(crate) max_sweeps: u64,
    pub(crate) max_rewrites: u64,
    /// Whether it is an error if one of those two limits leaves work undone.
    pub(crate) must_converge: bool,
    /// Whether the constants that rules build are shared. `tidy` implies it.
    pub(crate) share_constants: bool,

    pub observer: Option<Observer<'p>>,
    /// Whether functions may be rewritten side by side.
    pub may_share: bool,
    pub timed: bool,
    /// Whether all rules run in the host.
    pub eager: bool,
}

impl Plan<'_> {
    /// `rules` is one rule or a sequence of them, and `options` a dict.
    pub fn read([rules, canonical, tidy, rewrites_per_op, strategy, options]: [&Val; 6]) -> Res<Plan<'static>> {
        let is_one = matches!(rules.seq()?.first(), Some(Val::Function(_)));
        let [top_down, simplify_regions, max_sweeps, max_rewrites, must_converge, share_constants] =
            strategy.parts()?;
        let limit = |given: &Val| given.int().ok().and_then(|limit| u64::try_from(limit).ok()).unwrap_or(u64::MAX);
        let Val::Map(options) = options else { return options.expected("a dict") };
        let Some(rewrites_per_op) = rewrites_per_op.int().ok().filter(|&count| count > 0) else {
            let given = rewrites_per_op.big()?;
            return invalid(format!("the rewrites for each op must be from 1 to 2**63 - 1, not {given}"));
        };
        Ok(Plan {
            rules: if is_one { vec![Rule::read(rules)?] } else { rules.each(Rule::read)? },
            canonical: canonical.truth()?,
            options: options
                .entries
                .borrow()
                .iter()
                .map(|(name, value)| Ok((name.string()?, value.freeze())))
                .collect::<Res<_>>()?,
            tidy: tidy.truth()?,
            rewrites_per_op: rewrites_per_op as u64,
            top_down: top_down.truth()?,
            simplify_regions: simplify_regions.truth()?,
            max_sweeps: limit(&max_sweeps),
            max_rewrites: limit(&max_rewrites),
            must_converge: must_converge.truth()?,
            share_constants: tidy.truth()? || share_constants.truth()?,
            observer: None,
            may_share: true,
            timed: false,
            eager: false,
        })
    }

    /// The rules for one kind of op, in the order to try them: by benefit, then the given ones, then the others.
    pub(crate) fn rules_for(&self, class: &'static Class) -> Res<Vec<Rule>> {
        let fits = |rule: &&Rule| rule.roots.iter().any(|&root| class.is_a(root));
        let mut rules: Vec<Rule> = self.rules.iter().filter(fits).cloned().collect();
        for rule in ask(Question::CanonicalRules(class))?.each::<_, Vec<_>>(Rule::read)? {
            if (self.canonical || rule.repairs) && rules.iter().all(|given| given.number != rule.number) {
                rules.push(rule);
            }
        }
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.benefit));
        for rule in &mut rules {
            context().rule_names.lock().insert(rule.function.id, rule.name);
            rule.staged &= !self.eager;
            rule.options = self.arguments(rule)?;
        }
        Ok(rules)
    }

    fn arguments(&self, rule: &Rule) -> Res<Vec<Frozen>> {
        let Function { signature, name, file, .. } = rule.function;
        let argument = |(parameter, default): &(Attr, Option<Frozen>)| {
            let given = self.options.iter().find(|option| option.0 == *parameter).map(|option| &option.1);
            given.or(default.as_ref()).cloned().map(Ok).unwrap_or_else(|| {
                let parameter = parameter.as_str().unwrap_or_default();
                usage(format!("'{}' needs '{parameter}'; pass it to `apply` by name", rule.name)).map_err(
                    |mut fault: Fault| {
                        let line = rule.function.code().map_or(0, |code| code.lines[0]);
                        fault.0.iter_mut().for_each(|error| error.trace.push(Frame { function: name, file, line }));
                        fault
                    },
                )
            })
        };
        signature.parameters[..signature.positional].iter().skip(1).map(argument).collect()
    }
}
