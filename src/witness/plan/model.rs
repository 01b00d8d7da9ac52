//! A spec and a cfg as a script, so that checking a model is the same as an `explore`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Origin, Result, SourceFile};
use tla::{Config, Expr, ExprKind};

use super::{LoadOptions, Variant, Witness};
use crate::witness::script::relocate::{quoted, quoted_text};

#[derive(Clone, Debug)]
pub struct ModelFiles {
    pub spec: PathBuf,
    pub config: PathBuf,
    /// As TLC's `-deadlock`, this beats the cfg.
    pub ignores_deadlock: bool,
    /// The entries of `IOEnv`.
    pub env: Vec<(String, String)>,
}

impl ModelFiles {
    /// Without a cfg, the one that has the module's name.
    pub fn new(spec: &Path, config: Option<&Path>) -> Self {
        let config = config.map_or_else(|| spec.with_extension("cfg"), Path::to_owned);
        Self { spec: spec.with_extension("tla"), config, ignores_deadlock: false, env: Vec::new() }
    }

    /// The declarations of a script for this model. `relative` gives a path as that script must write it.
    pub fn heading(&self, relative: impl Fn(&Path) -> PathBuf) -> String {
        let mut text = format!("spec {}\nconfig {}\n", quoted(&relative(&self.spec)), quoted(&relative(&self.config)));
        text.extend(self.env.iter().map(|(name, value)| format!("env {name} = {}\n", quoted_text(value))));
        text + if self.ignores_deadlock { "unchecked deadlock\n" } else { "" }
    }

    /// `search` is the `explore` line. Errors point at the cfg, since no user wrote the script.
    pub fn load(&self, search: &str, options: &LoadOptions) -> Result<Witness> {
        let witness = self.load_as_given(search, options)?;
        let model = self.with_environment(&witness.variants[0]);
        if model.env.len() == self.env.len() { Ok(witness) } else { model.load_as_given(search, options) }
    }

    /// As for TLC, `IOEnv` has the process's environment. Only the names that the spec mentions are taken, so that no
    /// other variable can reach a report.
    pub fn with_environment(&self, variant: &Variant) -> Self {
        let (mut strings, mut reads_environment, mut model) = (Vec::new(), false, self.clone());
        variant.uses(|expr: &Expr| {
            match &*expr.kind {
                ExprKind::Str(text) => strings.push(text.clone()),
                ExprKind::Apply(reference, _) => reads_environment |= &*reference.symbol.name == "IOEnv",
                _ => {}
            }
            false
        });
        let is_in_config =
            |name: &str| variant.bindings.iter().any(|binding| binding.to_string().contains(&format!("\"{name}\"")));
        let is_wanted = |name: &str| {
            (strings.iter().any(|text| **text == *name) || is_in_config(name))
                && self.env.iter().all(|(given, _)| given != name)
        };
        let environment = variant.spec.host().environment().into_iter();
        model.env.extend(environment.filter(|(name, _)| reads_environment && is_wanted(name)));
        model
    }

    fn load_as_given(&self, search: &str, options: &LoadOptions) -> Result<Witness> {
        if !options.host.is_file(&self.spec) {
            return Err(Error::input(format!("there is no module at {}", self.spec.display())));
        }
        if !options.host.is_file(&self.config) {
            let error = Error::input(format!("there is no cfg at {}", self.config.display()));
            return Err(error.help("name the model's cfg with --config"));
        }
        let file = options.read(&self.config)?;
        let config = Config::parse(&file, &options.limits)?;
        let span = config.specification.or(config.next).map_or_else(|| file.span(0..0), |word| word.span);
        let text = format!("{}{search}\n", self.heading(Path::to_owned));
        let origins = vec![Origin { range: 0..text.len(), span }];
        // Without a folder of its own, the script leaves its paths as they were given.
        let script: Arc<SourceFile> = SourceFile::generated(self.config.file_name().unwrap_or_default(), text, origins);
        Witness::load_as(options.parse(script)?, options, true)
    }
}
