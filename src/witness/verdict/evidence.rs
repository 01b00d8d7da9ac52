//! The tests of the real system that a witness cites.

use base::{Error, SourceFile};

use super::Failure;
use crate::witness::plan::Witness;
use crate::witness::script::Evidence;

pub fn check_evidence(witness: &Witness, is_required: bool) -> Vec<Failure> {
    let cited = &witness.description.evidence;
    if cited.is_empty() && is_required {
        let error = Error::input("this witness cites no evidence").at(&witness.variants[0].span);
        return vec![
            error
                .help(r#"add `evidence "FILE" "TEXT"` for a test of the real system, or `evidence none "WHY"`"#)
                .into(),
        ];
    }
    let missing = cited.iter().filter_map(|(span, evidence)| {
        let Evidence::Test { file, text } = evidence else { return None };
        let path = file.beside_script();
        let message = match SourceFile::read(&**witness.variants[0].spec.host(), &path, &witness.variants[0].limits) {
            _ if text.trim().is_empty() => "every file contains the empty text, so this is no evidence".to_owned(),
            Ok(found) if found.text.contains(text) => return None,
            Ok(_) => format!("the evidence is gone: {} does not contain {text:?}", path.display()),
            Err(error) => format!("the evidence is gone: {}", error.message()),
        };
        Some(Error::input(message).at(span).help("cite the test by its present file and name").into())
    });
    missing.collect()
}
