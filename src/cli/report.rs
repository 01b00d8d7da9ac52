//! `tlawitness report`: a witness as a page, a figure or a document.

use std::path::{Path, PathBuf};

use base::{Error, Limits, Result, Status};

use super::options::EngineOptions;
use super::output;
use crate::host::files;
use crate::output::report::{Document, Format, Templates};
use crate::witness::check;

#[derive(clap::Args)]
#[command(
    after_help = "The exit status is that of `run`. A witness that fails still gets its report, which says so.\n\n\
    Examples:\n  tlawitness report lock.witness -o lock.html\n  \
    tlawitness report figure8.witness --variant own_term --branch e -o figure.svg\n  \
    tlawitness report --copy-templates mine"
)]
pub struct Arguments {
    /// The script
    #[arg(required_unless_present = "copy_templates")]
    file: Option<PathBuf>,
    /// What to write [default: as the extension of --output says, or markdown without one]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Tell only this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// A folder whose files replace the built-in templates of the same names
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,
    /// Write copies of the built-in templates into this folder, and do nothing else
    #[arg(long, value_name = "DIR", conflicts_with = "file")]
    copy_templates: Option<PathBuf>,
    #[command(flatten)]
    engines: EngineOptions,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let Some(file) = &arguments.file else {
        let copies = copy_templates(&arguments.copy_templates.unwrap_or_default())?;
        output::print(&copies.iter().map(|path| format!("{}\n", path.display())).collect::<String>())?;
        return Ok(Status::Pass);
    };
    let target = arguments.output.as_deref().filter(|path| *path != Path::new("-"));
    let format = format(arguments.format, target)?;
    let replaced =
        arguments.templates.as_deref().map(|folder| Templates::from_folder(&system::System, folder, &limits));
    let templates = replaced.transpose()?.unwrap_or_default();
    let verdict = arguments.engines.checker(limits)?.check_file(file)?;
    super::progress::clear();
    let sketches = check::sketches(&verdict)?;
    let text = Document::new(&verdict, &sketches, arguments.branch.as_deref())?.render(format, &templates)?;
    target.map_or_else(|| output::print(&text), |path| files::write_atomically(path, &text))?;
    if !verdict.passes() {
        output::note(&format!("{} does not pass, and its report says so; `tlawitness run` says why\n", file.display()));
    }
    Ok(verdict.status())
}

fn format(named: Option<Format>, target: Option<&Path>) -> Result<Format> {
    let Some(path) = target else { return Ok(named.unwrap_or(Format::Markdown)) };
    let is_input =
        path.extension().is_some_and(|found| ["witness", "part", "tla", "cfg"].iter().any(|it| found == *it));
    if is_input || path.is_dir() {
        let what = if is_input { "would be a script or a spec" } else { "is a folder" };
        return Err(Error::input(format!("{} {what}", path.display())).help("-o names the report, as in `-o bug.html`"));
    }
    named.or_else(|| Format::of_path(path)).ok_or_else(|| {
        let help = "end it in .html, .svg, .tikz, .tex, .md or .mmd, or give --format";
        Error::input(format!("cannot tell the format from the name {}", path.display())).help(help)
    })
}

/// Writes the built-in templates, unless that would replace a file that differs.
fn copy_templates(folder: &Path) -> Result<Vec<PathBuf>> {
    let copies = Vec::from_iter(Templates::built_in().iter().map(|&(name, text)| (folder.join(name), text)));
    let is_edited = |(path, text): &&(PathBuf, &str)| std::fs::read(path).is_ok_and(|old| old != text.as_bytes());
    if let Some((path, _)) = copies.iter().find(is_edited) {
        return Err(Error::input(format!("{} exists, and would be lost", path.display())).help("name a new folder"));
    }
    copies.into_iter().map(|(path, text)| files::write_atomically(&path, text).map(|()| path)).collect()
}
