//! The declarations of an imported script: from a spec and its cfg, or from another script.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Result, Span};
use eval::At;
use tla::Level;

use super::read::Claim;
use super::start::values_line;
use super::{Request, Trace};
use crate::host::files;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Code, ModelFiles, Variant, code, is_identifier};
use crate::witness::script::relocate::{quoted, quoted_text, relocated};
use crate::witness::script::{Declaration, Kind, LogRule, Script, Statement};

#[derive(Clone, Default)]
pub struct Heading {
    pub shared: Block,
    /// With their names.
    pub variants: Vec<(String, Block)>,
    pub notes: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub lines: Vec<String>,
    /// Kept apart, since the trace may narrow or replace it.
    pub init: Option<Code>,
}

impl Heading {
    pub fn text(&self) -> String {
        let variants = self
            .variants
            .iter()
            .map(|(name, block)| format!("\nvariant {name}\n{}end\n", textwrap::indent(&block.text(), "  ")));
        self.shared.text() + &variants.collect::<String>()
    }
}

impl Block {
    fn text(&self) -> String {
        let init = self.init.iter().map(|init| Code::hang(code!["init"], init.clone()).text().to_owned());
        self.lines.iter().cloned().chain(init).map(|line| line + "\n").collect()
    }
}

impl Request<'_> {
    /// That of the script, or of the module with the cfg that is named or has its name. Nothing is guessed.
    pub fn exact_heading(&self) -> Result<Heading> {
        let Some(spec) = &self.model.spec else { return Err(no_spec()) };
        if let Some(script) = self.script() {
            return self.of_script(script);
        }
        let files = ModelFiles::new(spec, self.model.config.as_deref());
        if !files.spec.is_file() {
            return Err(Error::input(format!("there is no module at {}", files.spec.display())));
        }
        let config = (self.model.config.is_some() || files.config.is_file()).then_some(&files.config);
        self.of_model(&files.spec, config, &Trace::default()).map(|(heading, _)| heading)
    }

    pub(super) fn script(&self) -> Option<&PathBuf> {
        self.model.spec.as_ref().filter(|path| path.extension().is_some_and(|end| end == "witness" || end == "part"))
    }

    /// The ways to read the request, the likeliest first. `source` is the trace's file.
    pub(super) fn headings(&self, trace: &Trace, source: &Path) -> Vec<Result<Heading>> {
        if let Some(script) = self.script() {
            return vec![self.of_script(script)];
        }
        let beside = |file: &Path, name: &str| Some(file.with_file_name(name)).filter(|path| path.is_file());
        let module_of = |config: &PathBuf| Some(config.with_extension("tla")).filter(|path| path.is_file());
        let spec = self.model.spec.as_ref().map(|spec| spec.with_extension("tla"));
        let traced = || beside(source, &format!("{}.tla", trace.module.as_ref()?));
        let Some(spec) = spec.or_else(|| self.model.config.as_ref().map_or_else(traced, module_of)) else {
            return vec![Err(no_spec())];
        };
        if !spec.is_file() {
            return vec![Err(Error::input(format!("there is no module at {}", spec.display())))];
        }
        let stem = spec.file_stem().unwrap_or_default().to_string_lossy();
        let usual = [trace.module.clone(), Some(stem.to_string()), Some(format!("MC{stem}")), Some("MC".into())];
        let usual = usual.into_iter().flatten().filter_map(|name| beside(&spec, &format!("{name}.cfg")));
        let configs: indexmap::IndexSet<PathBuf> =
            self.model.config.clone().map_or_else(|| usual.collect(), |named| [named].into());
        let mut headings = Vec::new();
        for config in &configs {
            let direct = self.of_model(&spec, Some(config), trace).map(|(heading, _)| heading);
            let harness = module_of(config).filter(|harness| harness.file_name() != spec.file_name());
            let harness = harness.map(|harness| self.of_model(&harness, Some(config), trace));
            // A cfg that the spec cannot take belongs to the module beside it, whose error says more.
            headings.extend(Some(direct).filter(|direct| direct.is_ok() || harness.is_none()));
            match harness {
                Some(Ok((heading, variant))) if variant.spec.module(&stem).is_some() => {
                    headings.extend(self.without_harness(&spec, &variant, trace.loop_start.is_some()).map(Ok));
                    headings.push(Ok(heading));
                }
                Some(Err(error)) => headings.push(Err(error)),
                _ => {}
            }
        }
        if self.model.config.is_none() && headings.iter().all(Result::is_err) || headings.is_empty() {
            headings.push(self.of_model(&spec, self.model.config.as_ref(), trace).map(|(heading, _)| heading));
        }
        headings
    }

    fn of_model(&self, spec: &Path, config: Option<&PathBuf>, trace: &Trace) -> Result<(Heading, Arc<Variant>)> {
        let mut heading = self.naming(spec);
        if let Some(config) = config {
            heading.shared.lines.insert(1, format!("config {}", self.path(config)));
        } else {
            let is_open = |name: &str| self.model.constants.iter().all(|(given, _)| given != name);
            let constants = trace.constants.iter().filter(|(name, _)| is_identifier(name) && is_open(name));
            let values: Vec<_> = constants.filter_map(|(name, seen)| Some((name, seen.decode(None, &[])?))).collect();
            heading.shared.lines.extend(values_line(values.iter().map(|(_, value)| value), &[]));
            heading.shared.lines.extend(values.iter().map(|(name, value)| format!("const {name} = {value}")));
        }
        self.add_flags(&mut heading);
        let variant = self.load(&heading.text())?.variants[0].clone();
        if let Claim::Violates(name) = &trace.claim
            && variant.check_named(name).is_none()
            && let Some(definition) =
                variant.spec.lookup(name).and_then(|found| variant.spec.definition(&found.symbol).cloned())
        {
            let keyword = if variant.spec.level(&definition.body) > Level::State { "property" } else { "invariant" };
            heading.shared.lines.push(format!("{keyword} {name}"));
        }
        let variant = self.load(&heading.text())?.variants[0].clone();
        Ok((heading, variant))
    }

    /// The spec itself with a harness's constants and invariants, where the harness changes nothing else.
    fn without_harness(&self, spec: &Path, harness: &Arc<Variant>, is_lasso: bool) -> Option<Heading> {
        let module = harness.spec.module(spec.file_stem()?.to_str()?)?;
        let checks = harness.checks.iter().map(|check| &check.name);
        // The harness's fairness decides a lasso.
        if checks.clone().any(|name| module.lookup(name).is_none()) || is_lasso {
            return None;
        }
        let (mut heading, mut engine, mut constants) =
            (self.naming(spec), VariantEngine::new(harness).ok()?, Vec::new());
        let is_open = |name: &str| self.model.constants.iter().all(|(given, _)| given != name);
        // A definition that was replaced by anything but a constant has no value here.
        let replaced = harness.replaced.iter().map(|replaced| &replaced.name);
        for name in harness.spec.constants().iter().map(|constant| &constant.name).chain(replaced) {
            if module.lookup(name).is_some() && is_open(name) {
                let formula = engine.compile(code![name]).ok()?;
                constants.push((name, engine.evaluator.value(&formula, At::default()).ok()?));
            }
        }
        let lines = &mut heading.shared.lines;
        lines.extend(values_line(constants.iter().map(|(_, value)| value), &[]));
        let bound = constants.iter().filter(|(name, value)| ***name != *value.to_string());
        lines.extend(bound.map(|(name, value)| format!("const {name} = {value}")));
        let keyword = |is_property: bool| if is_property { "property" } else { "invariant" };
        lines.extend(harness.checks.iter().map(|check| format!("{} {}", keyword(check.is_property), check.name)));
        self.add_flags(&mut heading);
        heading.notes.push(format!("the constants and invariants are those of the model {}", harness.places.module));
        self.load(&heading.text()).ok().map(|_| heading)
    }

    fn of_script(&self, path: &Path) -> Result<Heading> {
        if self.model.config.is_some() {
            return Err(
                Error::input("--config goes with a module, not with a script").help("give the script a `config` line")
            );
        }
        let script = Script::read(&system::System, path, &self.checker.load_options.limits)?;
        let mut heading = Heading { shared: self.block(&script.statements), ..Heading::default() };
        for statement in &script.statements {
            if let Kind::Variant(name) = &statement.kind {
                heading.variants.push((name.text().to_owned(), self.block(&statement.body)));
            }
        }
        heading.shared.lines.extend(self.libraries());
        self.add_flags(&mut heading);
        // Its errors are told of the script itself, and not of the copy.
        self.load(&heading.text()).map(|_| heading).or_else(|error| self.checker.load_file(path).and(Err(error)))
    }

    /// What a script says of its own run is left behind.
    fn block(&self, statements: &[Statement]) -> Block {
        use Declaration::{About, Evidence, Gap, Init, Log, Picture, Tags, Tier, Title};
        let mut block = Block::default();
        for Statement { kind, span, .. } in statements {
            let Kind::Declaration(declaration) = kind else { continue };
            match declaration {
                Title(_) | About(_) | Tags(_) | Tier(_) | Gap(_) | Evidence(_) => {}
                Init(text) => block.init = Some(Code::of(text)),
                Picture(picture) => {
                    let parts = [
                        ("label", &picture.label),
                        ("cells", &picture.cells),
                        ("mark", &picture.mark),
                        ("highlight", &picture.highlight),
                    ];
                    let parts = parts
                        .into_iter()
                        .filter_map(|(word, text)| Some(code!["  ", word, " ", Code::of(text.as_ref()?)]));
                    let lines = [code![span.text()]].into_iter().chain(parts).chain([code!["end"]]);
                    block.lines.push(Code::lines(lines).text().to_owned());
                }
                Log(mapping) => {
                    let last = mapping.rules.last().and_then(|rule| match rule {
                        LogRule::Skip(text) | LogRule::Expect(text) | LogRule::Order { key: text, .. } => Some(text),
                        LogRule::Hidden(names) => names.last(),
                        LogRule::When { condition, steps } => Some(steps.last().map_or(condition, |step| &step.span)),
                    });
                    block.lines.push(format!("{}\nend", dedented(&span.to(last.unwrap_or(span)))));
                }
                _ => {
                    let moved = declaration.location().filter(|location| location.source.is_none());
                    let moved =
                        moved.map(|location| relocated(span, location, &self.relative(&location.beside_script())));
                    block.lines.push(moved.unwrap_or_else(|| dedented(span)));
                }
            }
        }
        block
    }

    fn naming(&self, spec: &Path) -> Heading {
        let lines = std::iter::once(format!("spec {}", self.path(spec))).chain(self.libraries()).collect();
        Heading { shared: Block { lines, init: None }, ..Heading::default() }
    }

    /// So that the script runs without the `-I` that it was imported with.
    fn libraries(&self) -> impl Iterator<Item = String> {
        self.libraries.iter().map(|library| format!("library {}", self.path(library)))
    }

    fn add_flags(&self, heading: &mut Heading) {
        let block = &mut heading.shared;
        block.lines.extend(self.model.env.iter().map(|(name, text)| format!("env {name} = {}", quoted_text(text))));
        block.lines.extend((!self.model.values.is_empty()).then(|| format!("values {}", self.model.values.join(", "))));
        block.lines.extend(self.model.constants.iter().map(|(name, value)| format!("const {name} = {value}")));
        block.lines.extend(self.model.invariants.iter().map(|name| format!("invariant {name}")));
        block.lines.extend(self.model.properties.iter().map(|name| format!("property {name}")));
        block.lines.extend(self.model.next.iter().map(|next| format!("next {next}")));
        block.init = self.model.init.as_ref().map(|init| code![init]).or(block.init.take());
    }

    fn path(&self, path: &Path) -> String {
        quoted(&self.relative(path))
    }

    fn relative(&self, path: &Path) -> PathBuf {
        files::relative(path, files::folder_of(self.output))
    }
}

pub(super) fn no_spec() -> Error {
    Error::input("no spec is named").help("add --spec with a module or a script")
}

fn dedented(span: &Span) -> String {
    textwrap::dedent(&format!("{}{}", " ".repeat(span.column() - 1), span.text()))
}
