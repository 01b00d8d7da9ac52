//! The runs of TLC that confirm a verdict, and what each must report.

use std::collections::BTreeSet;

use base::{Error, Result, SourceFile, counted};

use super::BundledWitness;
use super::inputs::{Inputs, Search};
use crate::output::emit::{self, Model, Trace, imports};
use crate::witness::plan::{Explore, Outcome, SearchRequest};
use crate::witness::record::{Extent, Fault};
use crate::witness::verdict::{Run, Seed, Verdict};

const COLUMNS: &str = "tier witness claim outcome names step states counter module config folders jars java flags";
/// What `run.sh` calls any temporal property, since TLC does not always say which one is violated.
const LIVENESS: &str = "liveness";
const FOR_START_UP: &str = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";
const FOR_THROUGHPUT: &str = "-XX:+UseParallelGC";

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
    java: String,
    flags: String,
}

impl Check {
    /// Whether TLC may read this file of the bundle for it. `name` is that of its witness.
    pub fn reads(&self, path: &str, name: &str) -> bool {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let is_library = self.search.folders.iter().any(|own| own == folder)
            && [".tla", ".class"].iter().any(|extension| path.ends_with(extension));
        is_library || self.search.jars.iter().any(|jar| jar == path) || folder.strip_prefix("models/") == Some(name)
    }

    pub fn jars(&self) -> &[String] {
        &self.search.jars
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
pub fn table(entries: &[BundledWitness]) -> String {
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
            check.java.clone(),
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
        let Run { plan, ending, search, .. } = self.run;
        plan.refuse_hunt()?;
        let trace = Trace::new(plan, verdict.witness.description.title.as_deref())?;
        let add = |folder: &mut Self, model: &Model, claim: String| {
            let check = folder.add(model, claim)?;
            Ok(Check { needs_new_tlc: check.needs_new_tlc || trace.composes, ..check })
        };
        // A walk says nothing of steps that cannot be taken, so a simulation has a cfg for those alone.
        let steps_alone =
            plan.search().filter(|(settings, _)| settings.is_simulation()).and(trace.model.second_config.clone());
        let steps_alone = steps_alone.map(|config| Model { config, ..trace.model.clone() });
        let claim = ending.sentence(plan).replace('`', "");
        let findings = search.as_ref().map(|search| &search.findings);
        let Some(((settings, _), findings)) = plan.search().zip(findings) else {
            let model = steps_alone.as_ref().unwrap_or(&trace.model);
            let whole = add(self, model, claim)?;
            return self.for_each_fault(whole, model, &ending.violated, &|_| Some(ending.step));
        };
        let is_safety_only = !plan.variant.liveness_checks().is_empty() && !Trace::checks_liveness(plan);
        if let Some(place) = ending.place.as_ref().filter(|_| is_safety_only && findings.has_lasso()) {
            let error = Error::input("TLC cannot repeat this search for a loop, so no reviewer could confirm it");
            return Err(error
                .at(&place.span)
                .help("put the lasso that `tlawitness run` prints in place of the `explore`"));
        }
        let claim = if is_safety_only { format!("{claim}, of which TLC checks safety alone") } else { claim };
        let mut whole = add(self, &trace.model, claim)?;
        whole.flags.extend(emit::tlc_flags(plan).iter().map(|flag| format!(" {flag}")));
        whole.java = FOR_THROUGHPUT.into();
        if let (Some(budget), Outcome::FindsNothing) = (settings.budget, ending.outcome) {
            whole.java += &format!(" -Dtlc2.TLC.stopAfter={}", budget.as_secs().max(1));
        }
        if let (Some(place), true) = (&ending.place, settings.is_simulation() && !findings.found.is_empty()) {
            let error =
                Error::input("TLC's random walks need not find what this one did, so no reviewer could confirm it");
            return Err(error
                .at(&place.span)
                .help("put the steps that `tlawitness run` prints in place of the `explore`"));
        }
        // Where loops let runs differ in length, TLC may get to a fault by another.
        let step = |fault: Fault| {
            let (nearest, own) = (findings.found.first()?, findings.found.iter().find(|(found, _)| *found == fault)?);
            (plan.loop_depth == 0).then(|| ending.step + own.1.len() - nearest.1.len())
        };
        let all: Vec<usize> = (0..plan.variant.checks.len()).collect();
        let mut checks = self.for_each_fault(whole, &trace.model, &all, &step)?;
        if let Some(model) = &steps_alone {
            checks.insert(0, add(self, model, format!("{} gets to its simulation", plan.name()))?);
        }
        // Its count would depend on whether the symmetry could be used.
        if findings.extent == Extent::Complete && findings.found.is_empty() && plan.variant.bounds.symmetry.is_none() {
            checks.push(self.of_count(settings, findings.distinct, &trace.model.name)?);
        }
        Ok(checks)
    }

    /// TLC stops at the first check that is false, so each violated one gets a cfg without the other `rivals`.
    fn for_each_fault(
        &mut self,
        whole: Check,
        model: &Model,
        rivals: &[usize],
        step: &dyn Fn(Fault) -> Option<usize>,
    ) -> Result<Vec<Check>> {
        let Run { plan, ending, .. } = self.run;
        match ending.outcome {
            Outcome::Violates => {}
            Outcome::Deadlocks => {
                return Ok(vec![Check {
                    names: vec![plan.variant.names.fresh("NoDeadlock")],
                    step: step(Fault::Deadlock),
                    ..whole
                }]);
            }
            _ => return Ok(vec![whole]),
        }
        let mut checks = Vec::new();
        for (number, &violated) in (1..).zip(&ending.violated) {
            let mut check = Check {
                names: self.reported_as(violated, model),
                step: step(Fault::Broken(violated)),
                ..whole.clone()
            };
            if ending.is_of_loop {
                (check.names, check.step) = (vec![LIVENESS.into()], None);
            }
            let others = rivals.iter().filter(|&&other| other != violated);
            let others: Vec<String> = others.flat_map(|&other| self.reported_as(other, model)).collect();
            if !others.is_empty() {
                let lines = model
                    .config
                    .text
                    .split_inclusive('\n')
                    .filter(|line| others.iter().all(|other| other != line.trim()));
                check.config = format!("{}_{number}.cfg", model.name);
                self.write(&check.config, &lines.collect::<String>())?;
            }
            checks.push(check);
        }
        Ok(checks)
    }

    /// `MCtrace` has states of its own, so those of a search are counted by a module that starts where the steps end.
    fn of_count(&mut self, settings: &Explore, states: u64, trace_module: &str) -> Result<Check> {
        let (plan, starts) = (&self.run.plan, BTreeSet::from_iter(self.run.start_states()));
        let mut model = emit::search(&SearchRequest::new(plan, settings, Vec::from_iter(starts), None), 0)?;
        let name = trace_module.replacen("MCtrace", "MCsearch", 1);
        model.module = SourceFile::new(&name, &model.module.text.replacen(&model.name, &name, 1));
        model.config = SourceFile::new(format!("{name}.cfg"), &model.config.text);
        model.name = name;
        let check = self.add(&model, format!("the search of {} has {}", plan.name(), counted(states, "state")))?;
        Ok(Check {
            states: Some(states),
            java: FOR_THROUGHPUT.into(),
            flags: format!("{} -deadlock", check.flags),
            ..check
        })
    }

    fn of_seed(&mut self, seed: &Seed, model: &Model) -> Result<Check> {
        let variant = &self.run.plan.variant;
        let visits =
            self.run.graph.iter().filter(|(_, visit, _)| visit.steps == seed.steps && visit.state == seed.state);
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
        let parts = ["initially", "always", "steps", "liveness"]
            .map(|part| variant.names.fresh(&format!("{}_{part}", check.name.replace('!', "_"))));
        let is_listed = |name: &String| model.config.text.lines().any(|line| line.trim() == name);
        let listed = [check.name.to_string()].into_iter().chain(parts).filter(is_listed);
        // Of a property with several conjuncts, TLC gives the place of the false one: "line 5, col 9".
        listed.chain(check.is_property.then(|| "line".into())).collect()
    }

    /// A check in which TLC must report no error.
    fn add(&mut self, model: &Model, claim: String) -> Result<Check> {
        let (variant, config) = (&self.run.plan.variant, model.config.path.to_string_lossy().into_owned());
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
            java: FOR_START_UP.into(),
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
