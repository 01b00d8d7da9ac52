//! What a bundle says to people: its README, appendix and citation.

use std::collections::BTreeSet;

use base::{Error, Result};
use handlebars::{Handlebars, handlebars_helper};
use serde_json::{Value as Json, json};

use super::checks::Check;
use super::inputs::Origin;
use super::{BundledWitness, Files, Options, timings};
use crate::output::report::{escape, facts};

macro_rules! template {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../templates/artifact/", $name, ".hbs")))
    };
}

/// What only the authors can say. What they leave out is a visible placeholder.
#[derive(clap::Args)]
#[command(next_help_heading = "Citation")]
pub struct Credits {
    /// The artifact's title [default: that of the first witness]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// An author, as "Family, Given" or a group's name; may be repeated
    #[arg(long = "author", value_name = "NAME")]
    authors: Vec<String>,
    /// The archive's DOI
    #[arg(long)]
    doi: Option<String>,
    /// The SPDX name of the artifact's own licence, such as MIT
    #[arg(long = "license", alias = "licence", value_name = "SPDX")]
    licence: Option<String>,
}

pub(super) fn add(
    files: &mut Files,
    entries: &[BundledWitness],
    origins: &[Origin],
    tlc: Option<&str>,
    options: &Options,
) -> Result<()> {
    let credits = &options.credits;
    let author = |name: &String| match name.split_once(',').map(|(family, given)| (family.trim(), given.trim())) {
        Some((family, given)) => json!({"name": format!("{given} {family}"), "family": family, "given": given}),
        None => json!({"name": name}),
    };
    let tiers = entries.chunk_by(|left, right| left.tier == right.tier);
    let data = json!({
        "title": credits.title.clone().or(entries.first().map(|entry| facts::title(entry.verdict))),
        "authors": credits.authors.iter().map(author).collect::<Json>(),
        "doi": credits.doi,
        "licence": credits.licence,
        "version": env!("CARGO_PKG_VERSION"),
        "tlc": tlc,
        "has_jar": options.includes_jar,
        "jars": entries.iter().flat_map(|entry| &entry.checks).flat_map(Check::jars).collect::<BTreeSet<_>>(),
        "needs_new_tlc": entries.iter().flat_map(|entry| &entry.checks).any(|check| check.needs_new_tlc),
        "tiers": tiers.map(|entries| tier(entries, options)).collect::<Json>(),
        "method": method(entries, tlc, options),
        "witnesses": entries.iter().zip(1..).map(witness).collect::<Json>(),
        "origins": origins,
        "latex_macros": escape::LATEX_MACROS,
    });
    handlebars_helper!(breakable: |text: str| escape::breakable_latex(text));
    let yaml: fn(&str) -> String = |text| json!(escape::one_line(text)).to_string();
    for ((name, template), escape) in [
        (template!("README.md"), escape::markdown as fn(&str) -> String),
        (template!("appendix.tex"), escape::latex),
        (template!("CITATION.cff"), yaml),
    ] {
        let mut registry = Handlebars::new();
        registry.register_escape_fn(escape);
        registry.register_helper("breakable", Box::new(breakable));
        let text = registry.render_template(template, &data);
        files.insert(
            name.into(),
            text.map_err(|cause| Error::no_verdict(format!("cannot fill {name}: {cause}")))?.into(),
        );
    }
    files.insert("Dockerfile".into(), include_bytes!("../../../templates/artifact/Dockerfile").into());
    Ok(())
}

fn tier(entries: &[BundledWitness], options: &Options) -> Json {
    let times: Option<Vec<_>> = entries.iter().map(|entry| entry.time.as_ref()).collect();
    json!({
        "number": entries[0].tier,
        "witnesses": entries.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(", "),
        "checks": entries.iter().map(|entry| entry.checks.len()).sum::<usize>(),
        "time": times.map_or("not measured".into(), |times| timings::in_words(&times, options.timings.is_some())),
    })
}

fn method(entries: &[BundledWitness], tlc: Option<&str>, options: &Options) -> String {
    let Some(tlc) = tlc.filter(|_| entries.iter().any(|entry| entry.time.is_some())) else {
        return "TLC had not run these checks when this artifact was made.".into();
    };
    let machines: BTreeSet<&str> =
        entries.iter().filter_map(|entry| Some(entry.time.as_ref()?.machine.as_str())).collect();
    let how = match options.timings {
        Some(_) => format!("under {}", Vec::from_iter(machines).join(" and ")),
        None => "when the artifact was made, and is rounded up".into(),
    };
    format!("Each time is that of one passing run of run.sh with TLC {tlc}. It was measured {how}.")
}

fn witness((entry, number): (&BundledWitness, usize)) -> Json {
    let claims = entry
        .checks
        .iter()
        .map(|check| json!({"claim": check.claim, "report": check.report(), "module": check.module}));
    let mut remarks = facts::remarks(entry.verdict);
    if entry.verdict.runs.iter().any(|run| run.search.is_some() && !run.plan.watches.is_empty()) {
        remarks.push((
            "note",
            "the `require` and `through` of a search are checked by tlawitness, and not by run.sh".into(),
        ));
    }
    let remarks = remarks.into_iter().map(|(heading, text)| json!({"heading": heading, "text": text}));
    json!({
        "number": number,
        "name": entry.name,
        "script": entry.script,
        "tier": entry.tier,
        "title": facts::title(entry.verdict),
        "about": entry.verdict.witness.description.about.iter().flat_map(|about| about.split("\n\n")).collect::<Json>(),
        "claims": claims.collect::<Json>(),
        "remarks": remarks.collect::<Json>(),
    })
}
