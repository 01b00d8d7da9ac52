//! Filling the TLA+ templates with blocks that keep their columns and their origins.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use base::{Error, Result, SourceFile};
use handlebars::Handlebars;
use serde_json::json;
use tla::{Binding, ExprKind};

use crate::witness::plan::{Code, Piece, Variant, code};

macro_rules! templates {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../templates/", $name, ".hbs")))),*] };
}

static TEMPLATES: LazyLock<Handlebars> = LazyLock::new(|| {
    let mut registry = Handlebars::new();
    registry.register_escape_fn(handlebars::no_escape);
    registry.set_strict_mode(true);
    for (name, text) in templates!("trace.tla" "probe.tla" "seed.tla" "search.tla" "successors" "lasso" "model.cfg") {
        registry.register_template_string(name, text).expect("a built-in template is well formed");
    }
    registry
});

/// Starts each line that the probe prints, and nothing that a spec is likely to.
pub const PROBE_TAG: &str = "tlawitness probe";

/// Stands on both sides of a block's number.
const MARK: char = '\u{1}';

/// A module and its cfg.
#[derive(Clone)]
pub struct Model {
    pub name: String,
    pub module: Arc<SourceFile>,
    pub config: Arc<SourceFile>,
    /// That of a search on several machines, or of a simulation's steps alone.
    pub second_config: Option<Arc<SourceFile>>,
}

/// A user's text reaches a template only as one of these, so the template never reads it.
#[derive(Default)]
pub struct Blocks(RefCell<Vec<Code>>);

impl Blocks {
    /// What to hand the template for this block.
    pub fn add(&self, block: Code) -> String {
        let mut blocks = self.0.borrow_mut();
        blocks.push(block);
        format!("{MARK}{}{MARK}", blocks.len() - 1)
    }

    pub fn render(&self, template: &str, data: &serde_json::Value) -> Result<Code> {
        let text = TEMPLATES
            .render(template, data)
            .map_err(|cause| Error::no_verdict(format!("cannot fill {template}: {cause}")))?;
        let (blocks, mut whole) = (self.0.borrow(), Code::default());
        for (position, piece) in text.split(MARK).enumerate() {
            match piece.parse::<usize>() {
                Ok(number) if position % 2 == 1 => blocks[number].add_to(&mut whole),
                _ => whole.push(piece),
            }
        }
        Ok(whole)
    }
}

impl Model {
    /// A generated module of a variant. `sections` has each keyword of the cfg with its names; empty ones are left out.
    pub fn new(
        name: String,
        module: Code,
        (variant, bindings): (&Variant, &[Binding]),
        sections: &[(&str, Vec<String>)],
    ) -> Result<Self> {
        Self::with_order(name, module, bindings, sections, string_order(variant))
    }

    pub(super) fn with_order(
        name: String,
        module: Code,
        bindings: &[Binding],
        sections: &[(&str, Vec<String>)],
        order: Option<String>,
    ) -> Result<Self> {
        let blocks = Blocks::default();
        let bindings: Vec<String> = bindings
            .iter()
            .map(|binding| blocks.add(code![binding.to_string()].written_at(&binding.name.span)))
            .collect();
        let sections = sections.iter().filter(|(_, names)| !names.is_empty());
        let sections: Vec<_> = sections.map(|(keyword, names)| json!({"keyword": keyword, "names": names})).collect();
        let config =
            blocks.render("model.cfg", &json!({"bindings": bindings, "order": order, "sections": sections}))?;
        Ok(Self {
            module: module.into_file(&format!("{name}.tla")),
            config: config.into_file(&format!("{name}.cfg")),
            second_config: None,
            name,
        })
    }
}

/// A line of a cfg that fixes the order of the spec's strings and field names, where a `CHOOSE` could depend on it.
///
/// TLC orders strings by when it first meets their text, and a generated module would change that. It reads the cfg
/// first, and ignores a constant that the spec lacks.
fn string_order(variant: &Variant) -> Option<String> {
    let (mut texts, mut chooses) = (indexmap::IndexSet::new(), false);
    variant.uses(|expr| {
        match &*expr.kind {
            ExprKind::Str(text) => drop(texts.insert(text.clone())),
            ExprKind::Record(fields) | ExprKind::RecordSet(fields) => {
                texts.extend(fields.iter().map(|(name, _)| name.clone()))
            }
            ExprKind::Choose(binder, _) => chooses |= binder.set.is_some(),
            ExprKind::Apply(reference, _) => chooses |= &*reference.symbol.name == "ToString",
            _ => {}
        }
        false
    });
    // A cfg has no escapes.
    texts.retain(|text| text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')));
    if !chooses || texts.len() < 2 {
        return None;
    }
    let ordered = eval::in_tlc_order(&variant.spec, &variant.bindings, texts.iter().map(|text| &**text));
    let lines =
        ordered.chunks(6).map(|texts| texts.iter().map(|text| format!("\"{text}\"")).collect::<Vec<_>>().join(", "));
    Some(format!(
        "{} = {{\n    {} }}",
        variant.names.fresh("OrderOfStrings"),
        lines.collect::<Vec<_>>().join(",\n    ")
    ))
}

/// Any text as `\*` lines.
pub fn comment(text: &str) -> Code {
    // Old SANY keeps only the low byte of a character, and so would take some for the end of the line.
    let is_harmless = |character: char| {
        !character.is_control()
            && character.encode_utf16(&mut [0; 2]).iter().all(|unit| !matches!(unit & 0xff, 0x0a | 0x0d))
    };
    let shown = |character: char| {
        if is_harmless(character) { character.to_string() } else { format!("U+{:04X}", character as u32) }
    };
    let line = |line: &str| {
        code![format!(r"\* {}", line.replace('\t', " ").chars().map(shown).collect::<String>()).trim_end()]
    };
    Code::lines(text.lines().map(line))
}
