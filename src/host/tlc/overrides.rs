//! The CommunityModules whose Java overrides TLC lacks. The embedded engine follows the overrides, and some of them differ
//! from the modules' TLA+ text, which TLC then runs.

use base::Error;

use super::Tlc;
use crate::output::emit;
use crate::witness::plan::Variant;

const OVERRIDDEN: [&str; 12] = [
    "BagsExt",
    "Bitwise",
    "CSV",
    "Combinatorics",
    "DyadicRationals",
    "FiniteSetsExt",
    "Functions",
    "IOUtils",
    "SequencesExt",
    "Statistics",
    "SVG",
    "VectorClocks",
];

impl Tlc {
    /// A disagreement of the engines, put down to those overrides if any is missing.
    pub(super) fn blame_overrides(&self, variant: &Variant, disagreement: Error) -> Error {
        let imports = emit::imports(variant);
        let is_imported =
            |module: &str| imports.iter().any(|file| file.path.file_stem().is_some_and(|stem| stem == module));
        let is_missing = |module: &&str| is_imported(module) && !self.has_overrides(module, &variant.places.search);
        let missing: Vec<&str> = OVERRIDDEN.into_iter().filter(is_missing).collect();
        if missing.is_empty() {
            return disagreement;
        }
        let detail = disagreement.message().split_once(": ").map_or("", |(_, detail)| detail);
        let message = format!(
            "TLC lacks the Java overrides of {}, and without them it does not confirm this: {detail}",
            missing.join(", ")
        );
        let labels = disagreement.labels().iter();
        let error =
            labels.fold(Error::no_verdict(message), |error, label| error.label(&label.span, label.text.clone()));
        error.help("run `tlawitness tlc install 2.20`, or add the CommunityModules' jar to --tlc")
    }
}
