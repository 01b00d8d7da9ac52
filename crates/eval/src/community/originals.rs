//! Telling the CommunityModules from a user's own module of the same name, whose definitions must be evaluated.

use tla::{Definition, Expr, ExprKind, Spec, SymbolId, comments};

/// The [`override_digest`] of each such definition of the CommunityModules. An upstream test keeps it complete.
const DIGESTS: &str = include_str!("digests.txt");
/// TLC overrides their operators whatever their text.
const STANDARD: [&str; 9] =
    ["Bags", "FiniteSets", "Integers", "Json", "Naturals", "Reals", "Sequences", "TLC", "TLCExt"];

/// Whether its text is that of the CommunityModules, or it comes from a jar, where TLC would find the override too.
pub fn is_original(spec: &Spec, definition: &Definition) -> bool {
    STANDARD.contains(&&*definition.symbol.module)
        || definition.span.file.path.parent().is_some_and(|parent| spec.host().is_file(parent))
        || override_digest(spec, definition).is_some_and(|digest| DIGESTS.lines().any(|known| known == digest))
}

/// For a definition that has the name of an override: that name, and a hash of it and of all that it uses.
pub fn override_digest(spec: &Spec, definition: &Definition) -> Option<String> {
    let (module, name) = (&definition.symbol.module, &definition.symbol.name);
    super::find(module, name).filter(|_| !STANDARD.contains(&&**module))?;
    let mut digest = Digest { spec, hash: 0, seen: Vec::new() };
    digest.add(definition);
    Some(format!("{module} {name} {:016x}", digest.hash))
}

struct Digest<'a> {
    spec: &'a Spec,
    hash: u64,
    seen: Vec<SymbolId>,
}

impl Digest<'_> {
    /// Comments and layout do not count.
    fn add(&mut self, definition: &Definition) {
        if self.seen.contains(&definition.symbol.id) || STANDARD.contains(&&*definition.symbol.module) {
            return;
        }
        self.seen.push(definition.symbol.id);
        let text = comments::blank(&definition.span).unwrap_or_default();
        let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
        self.hash = bytes.fold(self.hash, |hash, byte| value::mix(hash ^ u64::from(byte)));
        self.add_used_by(&definition.body);
    }

    fn add_used_by(&mut self, expr: &Expr) {
        if let ExprKind::Apply(reference, _) | ExprKind::Operator(reference) = &*expr.kind
            && let Some(definition) = self.spec.definition(&reference.symbol)
        {
            self.add(definition);
        }
        expr.each_child(|child| self.add_used_by(child));
    }
}
