//! The runs of TLC that confirm a verdict, and what each must report.

use super::Entry;
use super::inputs::{Inputs, Search};
use crate::base::{Error, Result, counted};
use crate::emit::{self, Model, Trace, imports};
use crate::plan::Outcome;
use crate::verdict::{Run, Verdict};

const COLUMNS: &str = "tier witness claim outcome names step states counter module config folders jars flags";

#[derive(Clone)]
pub struct Check {
    /// What the script says, in names that TLA+ allows and plain words.
    pub claim: String,
    /// TLC must report a violation of one of these, or with none, no error.
    pub names: Vec<String>,
    pub step: Option<usize>,
    pub states: Option<u64>,
    pub module: String,
    pub needs_new_tlc: bool,
    config: String,
    /// The variable that counts the steps.
    counter: String,
    search: Search,
    flags: String,
}

impl Check {
    /// Whether TLC may read this file of the bundle for it. `name` is that of its witness.
    pub fn reads(&self, path: &str, name: &str) -> bool {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let is_library = self.search.folders.iter().any(|own| own == folder) && path.ends_with(".tla");
        is_library || self.search.jars.iter().any(|jar| jar == path) || folder.strip_prefix("models/") == Some(name)
    }

    /// What TLC must report, in words.
    pub fn report(&self) -> String {
        let step = self.step.map_or(String::new(), |step| format!(" at step {step}"));
        match (self.names.first(), self.states) {
            (Some(name), _) => format!("a violation of {name}{step}"),
            (None, Some(states)) => format!("no error in {}", counted(states, "distinct state")),
            (None, None) => "no error".into(),
        }
    }
}

/// Adds their modules to `models/<name>/`.
pub fn of(verdict: &Verdict, name: &str, inputs: &mut Inputs) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for run in &verdict.runs {
        let variant = &run.plan.variant;
        let mut folder = Folder { search: inputs.search(variant)?, inputs, name, run };
        // Stand-ins for proof libraries, and modules that follow another in its file.
        for module in imports(variant).iter().filter(|file| !file.path.is_file()) {
            if !module.path.parent().is_some_and(|jar| jar.is_file()) {
                folder.write(&module.path.file_name().unwrap_or_default().to_string_lossy(), &module.text)?;
            }
        }
        checks.extend(folder.of_run(verdict)?);
        for seed in &run.seeds {
            let model = emit::seed(variant, &seed.name, &seed.state, seed.steps)?;
            if checks.iter().all(|check: &Check| check.module != model.name) {
                checks.push(folder.of_seed(seed, &model)?);
            }
        }
    }
    Ok(checks)
}

/// `expected.tsv`. No field is empty, since the shell would skip it.
pub fn table(entries: &[Entry]) -> String {
    let or_dash = |text: Option<String>| text.filter(|text| !text.is_empty()).unwrap_or("-".into());
    let paths = |places: &[String]| {
        places.iter().map(|place| format!("../../{place}")).chain([".".into()]).collect::<Vec<_>>().join(":")
    };
    let mut table = COLUMNS.replace(' ', "\t") + "\n";
    for (entry, check) in entries.iter().flat_map(|entry| entry.checks.iter().map(move |check| (entry, check))) {
        let fields = [
            entry.tier.to_string(),
            entry.name.clone(),
            check.claim.clone(),
            if check.names.is_empty() { "clean" } else { "violation" }.into(),
            or_dash(Some(check.names.join(" "))),
            or_dash(check.step.map(|step| step.to_string())),
            or_dash(check.states.map(|states| states.to_string())),
            check.counter.clone(),
            check.module.clone(),
            check.config.clone(),
            paths(&check.search.folders),
            paths(&check.search.jars),
            check.flags.clone(),
        ];
        table += &(fields.join("\t") + "\n");
    }
    table
}

struct Folder<'a, 'b> {
    inputs: &'a mut Inputs<'b>,
    name: &'a str,
    run: &'a Run,
    search: Search,
}

impl Folder<'_, '_> {
    fn of_run(&mut self, verdict: &Verdict) -> Result<Vec<Check>> {
        let Run { plan, ending, .. } = self.run;
        let trace = Trace::new(plan, verdict.witness.description.title.as_deref())?;
        let mut whole = self.add(&trace.model, ending.sentence(plan).replace('`', ""))?;
        whole.needs_new_tlc |= trace.composes;
        if matches!(ending.outcome, Outcome::Violates | Outcome::Deadlocks) {
            whole.step = Some(ending.step);
        }
        if ending.outcome == Outcome::Deadlocks {
            whole.names = vec![plan.variant.names.fresh("NoDeadlock")];
        }
        if let [] | [_] = ending.violated[..] {
            whole.names.extend(ending.violated.iter().flat_map(|&check| self.reported_as(check, &trace.model)));
            return Ok(vec![whole]);
        }
        // TLC stops at the first invariant that is false, so each gets a cfg without the others.
        let mut checks = Vec::new();
        for (number, &check) in (1..).zip(&ending.violated) {
            let others = ending.violated.iter().filter(|&&other| other != check);
            let others: Vec<String> = others.flat_map(|&other| self.reported_as(other, &trace.model)).collect();
            let lines = trace
                .model
                .config
                .text
                .split_inclusive('\n')
                .filter(|line| others.iter().all(|other| other != line.trim()));
            let config = format!("{}_{number}.cfg", trace.model.name);
            self.write(&config, &lines.collect::<String>())?;
            checks.push(Check { config, names: self.reported_as(check, &trace.model), ..whole.clone() });
        }
        Ok(checks)
    }

    fn of_seed(&mut self, seed: &crate::verdict::Seed, model: &Model) -> Result<Check> {
        let variant = &self.run.plan.variant;
        let visits =
            self.run.record.iter().filter(|(_, visit, _)| visit.steps == seed.steps && visit.state == seed.state);
        let broken = visits.take(1).flat_map(|(_, visit, node)| {
            node.facts.broken.iter().filter(|check| !visit.broken_on_entry.contains(check))
        });
        let names: Vec<String> = broken.flat_map(|&check| self.reported_as(check, model)).collect();
        let says = names.first().map_or("breaks nothing".into(), |name| format!("violates {name}"));
        let check =
            self.add(model, format!("the seed {} of {}, after step {}, {says}", seed.name, variant.name, seed.steps))?;
        Ok(Check { states: names.is_empty().then_some(1), names, ..check })
    }

    /// The names under which TLC may report one of the variant's checks.
    fn reported_as(&self, position: usize, model: &Model) -> Vec<String> {
        let variant = &self.run.plan.variant;
        let check = &variant.checks[position];
        let parts = ["initially", "always", "steps"]
            .map(|part| variant.names.fresh(&format!("{}_{part}", check.name.replace('!', "_"))));
        let is_listed = |name: &String| model.config.text.lines().any(|line| line.trim() == name);
        let listed = [check.name.to_string()].into_iter().chain(parts).filter(is_listed);
        // Of a property with several conjuncts, TLC gives the place of the false one: "line 5, col 9".
        listed.chain(check.is_property.then(|| "line".into())).collect()
    }

    /// A check in which TLC must report no error.
    fn add(&mut self, model: &Model, claim: String) -> Result<Check> {
        let (variant, config) = (&self.run.plan.variant, format!("{}.cfg", model.name));
        self.write(&format!("{}.tla", model.name), &model.module.text)?;
        self.write(&config, &model.config.text)?;
        Ok(Check {
            claim,
            names: Vec::new(),
            step: None,
            states: None,
            module: model.name.clone(),
            needs_new_tlc: emit::standard_modules(variant).any(|name| ["Json", "TLCExt"].contains(&&**name)),
            config,
            counter: variant.names.fresh("step"),
            search: self.search.clone(),
            flags: "-workers 1".into(),
        })
    }

    fn write(&mut self, file: &str, text: &str) -> Result<()> {
        match self.inputs.files.insert(format!("models/{}/{file}", self.name), text.into()) {
            Some(other) if other != text.as_bytes() => {
                let error = Error::input(format!("two files would be named {file}")).at(&self.run.plan.variant.span);
                Err(error.help("rename a variant, branch or seed"))
            }
            _ => Ok(()),
        }
    }
}
