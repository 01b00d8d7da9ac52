//! The reports that people keep: a page, a figure, LaTeX and Markdown, each made from templates.

mod figure;
pub mod frames;
pub mod outline;
mod page;
mod parts;
mod sequence;
mod templates;
pub mod words;

use std::path::Path;

use base::{Cancellation, Error, Result, did_you_mean};
use figure::{Figure, FigureOptions};
use serde_json::json;
pub use templates::Templates;

use super::escape;
use crate::witness::verdict::{Run, Sketch, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "native", derive(clap::ValueEnum))]
pub enum Format {
    /// A page to step through, in one file that works offline
    Html,
    /// A figure with a panel for each scene
    Svg,
    /// The same figure for LaTeX
    Tikz,
    /// The figure, tables of results and steps, and macros for the numbers
    Latex,
    /// A bug report, with a Mermaid diagram
    Markdown,
    /// That sequence diagram alone
    Mermaid,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Svg => "svg",
            Self::Tikz => "tikz",
            Self::Latex => "tex",
            Self::Markdown => "md",
            Self::Mermaid => "mmd",
        }
    }

    #[cfg(feature = "native")]
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        let usual = <Self as clap::ValueEnum>::value_variants().iter().find(|format| format.extension() == extension);
        usual.copied().or_else(|| clap::ValueEnum::from_str(&extension, false).ok())
    }
}

/// A verdict that is ready to be written in any format.
pub struct Document<'a> {
    verdict: &'a Verdict,
    runs: Vec<Drawn<'a>>,
    cancellation: Cancellation,
    pub figure: FigureOptions,
    /// Whether the page opens as a quiz.
    pub is_quiz: bool,
}

#[derive(Clone, Copy)]
pub struct Drawn<'a> {
    run: &'a Run,
    sketches: &'a [Sketch],
}

impl<'a> Document<'a> {
    /// `sketches` has those of each run. With a branch, the others are not told, though their failures are.
    pub fn new(verdict: &'a Verdict, sketches: &'a [Vec<Sketch>], branch: Option<&str>) -> Result<Self> {
        let all = verdict.runs.iter().zip(sketches).map(|(run, sketches)| Drawn { run, sketches });
        let runs: Vec<_> = all.filter(|it| branch.is_none() || it.run.plan.branch.as_deref() == branch).collect();
        if let Some(branch) = branch.filter(|_| runs.is_empty()) {
            let names: Vec<&str> = verdict.witness.routes.iter().filter_map(|route| route.branch.as_deref()).collect();
            let all = if names.is_empty() { "it has none".into() } else { format!("it has: {}", names.join(", ")) };
            let help = did_you_mean(branch, names).unwrap_or(all);
            return Err(Error::input(format!("the script has no branch `{branch}`")).help(help));
        }
        let variant = &verdict.witness.variants[0];
        let cancellation = Cancellation::new(variant.spec.host().clone(), &variant.limits);
        Ok(Self { verdict, runs, cancellation, figure: FigureOptions::default(), is_quiz: false })
    }

    /// The data that every template gets.
    pub fn outline(&self) -> serde_json::Value {
        outline::outline(self)
    }

    pub fn render(&self, format: Format, templates: &Templates) -> Result<String> {
        let (parts, mut data) = (parts::split(&self.runs), self.outline());
        let fill =
            |name, escape: fn(&str) -> String, data: &_| templates.render(name, escape, data, &self.cancellation);
        if matches!(format, Format::Svg | Format::Tikz | Format::Latex) {
            let figure = Figure::new(self, &parts, &self.figure)?;
            data["figure"] = figure.alone()?;
            if format != Format::Svg {
                data["layouts"] = figure.for_papers()?;
            }
        }
        if matches!(format, Format::Markdown | Format::Latex) {
            data["parts"] = parts.iter().map(|part| outline::part(part, &self.cancellation)).collect::<Result<_>>()?;
        }
        if matches!(format, Format::Markdown | Format::Mermaid) {
            let mut most_lines = sequence::MOST_LINES;
            data["diagram"] = loop {
                data["sequence"] = sequence::sequence(self, &parts, most_lines);
                let diagram = fill("diagram.mmd", escape::mermaid, &data)?;
                if sequence::fits_mermaid(&diagram) || most_lines == 0 {
                    break diagram.into();
                }
                most_lines = most_lines * 2 / 3;
            };
        }
        match format {
            Format::Html => {
                // In a script element, only `<` can end the text.
                data["data"] = json!(page::data(self)?.to_string().replace('<', r"\u003c"));
                data["quiz"] = json!(self.is_quiz);
                fill("page.html", escape::markup, &data)
            }
            Format::Svg => fill("figure.svg", escape::markup, &data),
            Format::Tikz => fill("figure.tikz", escape::latex, &data),
            Format::Latex => fill("report.tex", escape::latex, &data),
            Format::Mermaid => fill("diagram.mmd", escape::mermaid, &data),
            Format::Markdown => fill("report.md", escape::markdown, &data),
        }
    }
}
