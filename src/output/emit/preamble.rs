//! What every generated module starts with, and the modules that it needs beside it.

use std::sync::Arc;

use base::{Name, SourceFile};

use crate::witness::plan::{Check, Code, Variant, code};

const TLC_NAMES: &str =
    ":> @@ Any Assert JavaTime Permutations Print PrintT RandomElement SortSeq TLCEval TLCGet TLCSet ToString";

/// TLC has its own of these. Our other built-in modules stand in for proof libraries.
const SHIPPED_WITH_TLC: &str =
    "Bags FiniteSets Integers Json Naturals Randomization RealTime Reals Sequences TLC TLCExt Toolbox";

pub struct Preamble {
    /// `EXTENDS`, then what the script declares.
    pub code: Code,
    /// What goes before an operator of the TLC module.
    pub tlc: String,
}

impl Preamble {
    /// `wanted` has further standard modules, each with the names of it that a spec might have for itself.
    pub fn new(variant: &Variant, wanted: &[(&str, &str)]) -> Self {
        let is_standard = |name: &str| {
            let module = variant.spec.lookup(name).and_then(|found| variant.spec.module(&found.symbol.module).cloned());
            module.map_or(variant.names.is_free(name), |module| {
                SHIPPED_WITH_TLC.split(' ').any(|own| *own == *module.name)
            })
        };
        let fits = |names: &str| names.split(' ').all(is_standard);
        let mut extends: Vec<&str> = variant.extends.iter().map(|name| &**name).collect();
        for (module, names) in [("Naturals", "Nat"), ("TLC", TLC_NAMES)].iter().chain(wanted) {
            if !extends.contains(module) && fits(names) {
                extends.push(module);
            }
        }
        let mut blocks = vec![code!["EXTENDS ", extends.join(", ")].written_at(&variant.span)];
        blocks.extend((!variant.body.is_empty()).then(|| variant.body.clone()));
        let mut tlc = String::new();
        if !extends.contains(&"TLC") {
            let [instance, left, right] = ["Tlc", "left", "right"].map(|stem| variant.names.fresh(stem));
            blocks.push(code![format!("{instance} == INSTANCE TLC")]);
            let lacking = [":>", "@@"].into_iter().filter(|symbol| variant.spec.lookup(symbol).is_none());
            blocks.extend(
                lacking.map(|symbol| code![format!("{left} {symbol} {right} == {instance}!{symbol}({left}, {right})")]),
            );
            tlc = format!("{instance}!");
        }
        Self { code: Code::joined(blocks, "\n\n"), tlc }
    }
}

/// The stem, changed if the spec has a module of that name.
pub fn module_name(variant: &Variant, stem: &str) -> String {
    let mut name = stem.to_owned();
    while variant.spec.module(&name).is_some() {
        name.push('_');
    }
    name
}

/// The files of the modules that TLC does not bring itself.
pub fn imports(variant: &Variant) -> Vec<Arc<SourceFile>> {
    let mut files: Vec<Arc<SourceFile>> = Vec::new();
    for module in variant.spec.modules() {
        let is_new = files.iter().all(|file| !Arc::ptr_eq(file, &module.file));
        if is_new && !Arc::ptr_eq(&module.file, &variant.spec.root().file) && !is_shipped(module.built_in, &module.name)
        {
            files.push(module.file.clone());
        }
    }
    files
}

/// The standard modules that the spec uses.
pub fn standard_modules(variant: &Variant) -> impl Iterator<Item = &Name> {
    variant.spec.modules().iter().filter(|module| is_shipped(module.built_in, &module.name)).map(|module| &module.name)
}

fn is_shipped(built_in: bool, name: &str) -> bool {
    built_in && SHIPPED_WITH_TLC.split(' ').any(|shipped| shipped == name)
}

pub fn all_variables(variant: &Variant) -> Code {
    Code::tuple(variant.variables().iter().map(|name| code![name]))
}

/// A keyword of the cfg, with its names.
pub type Section = (&'static str, Vec<String>);

/// The checks as a cfg can name them, with the definitions that this takes.
#[derive(Default)]
pub struct Listed {
    pub invariants: Vec<String>,
    pub properties: Vec<String>,
    pub definitions: Vec<Code>,
    /// True where the next move changes the spec's variables though it is no step, so that no property applies to it.
    pub jump: Option<String>,
}

impl Listed {
    pub fn define(&mut self, variant: &Variant, stem: &str, body: Code) -> String {
        let name = variant.names.fresh(&stem.replace('!', "_"));
        self.definitions.push(Code::definition(&name, body));
        name
    }

    pub fn invariant(&mut self, variant: &Variant, stem: &str, body: Code) {
        let name = self.define(variant, stem, body);
        self.invariants.push(name);
    }

    /// Without a liveness part. `at_start` is true in the initial states alone.
    pub fn check(&mut self, variant: &Variant, check: &Check, at_start: &str) {
        if check.after_search.is_some() {
            return;
        }
        // TLC cannot take a name with `!` from a cfg, nor a temporal formula under `\A` as a safety property.
        let is_whole = check.liveness.is_none() && (self.jump.is_none() || check.step.is_none());
        if is_whole && !check.quantified && !check.name.contains('!') {
            let list = if check.is_property { &mut self.properties } else { &mut self.invariants };
            return list.push(check.name.to_string());
        }
        if let Some(initial) = &check.initial {
            self.invariant(
                variant,
                &format!("{}_initially", check.name),
                code![at_start, " => ", initial.code.as_operand()],
            );
        }
        if let Some(always) = &check.always {
            self.invariant(variant, &format!("{}_always", check.name), always.code.clone());
        }
        if let Some(step) = &check.step {
            let exempt = self.jump.as_ref().map_or(String::new(), |jump| format!(r"{jump} \/ "));
            let step = if exempt.is_empty() { step.code.clone() } else { code![exempt, step.code.as_operand()] };
            let property = code!["[][", step, "]_", all_variables(variant)];
            let name = self.define(variant, &format!("{}_steps", check.name), property);
            self.properties.push(name);
        }
    }
}
