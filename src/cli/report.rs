//! `tlawitness report`: a witness as a page, a figure or a document.

use std::path::{Path, PathBuf};

use base::{Error, Limits, Result, Status};

use super::options::EngineOptions;
use super::output;
use crate::host::outputs;
use crate::output::report::{Document, Format, Templates};
use crate::witness::check;

#[derive(clap::Args)]
#[command(
    after_help = "The exit status is that of `run`. A witness that fails still gets its report, which says so.\n\n\
    Examples:\n  tlawitness report lock.witness -o lock.html\n  \
    tlawitness report figure8.witness --variant own_term --branch e -o figure.svg\n  \
    tlawitness report figure8.witness --width column --panels c-e -o figure.tikz\n  \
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
    /// Replace a file that is in the way
    #[arg(short, long)]
    force: bool,
    /// Tell only this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// The figure's width: column, page, or a length such as 8.5cm, 3.3in or 240pt [default: in LaTeX, to suit the line]
    #[arg(long, value_name = "LENGTH", value_parser = points)]
    width: Option<usize>,
    /// The figure's panels, by letter or number, as in a,c-e [default: all that have room]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    panels: Vec<String>,
    /// How many panels stand side by side [default: as many as fit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=24))]
    columns: Option<u8>,
    /// Make a page that asks what happens, and shows the outcome only once it has an answer
    #[arg(long)]
    quiz: bool,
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
        let folder = arguments.copy_templates.unwrap_or_default();
        let copies = Vec::from_iter(Templates::built_in().iter().map(|&(name, text)| (folder.join(name), text)));
        outputs::write_all(&copies, arguments.force)?;
        output::print(&copies.iter().map(|(path, _)| format!("{}\n", path.display())).collect::<String>())?;
        return Ok(Status::Pass);
    };
    let target = arguments.output.as_deref().filter(|path| *path != Path::new("-"));
    let format = format(arguments.format, target)?;
    check_options_apply(&arguments, format)?;
    target.map_or(Ok(()), |path| outputs::check(path, arguments.force))?;
    let replaced =
        arguments.templates.as_deref().map(|folder| Templates::from_folder(&system::System, folder, &limits));
    let templates = replaced.transpose()?.unwrap_or_default();
    let verdict = arguments.engines.checker(limits)?.check_file(file)?;
    super::progress::clear();
    let sketches = check::sketches(&verdict)?;
    let mut document = Document::new(&verdict, &sketches, arguments.branch.as_deref())?;
    document.figure.width = arguments.width;
    document.figure.columns = arguments.columns.map(usize::from);
    document.figure.panels = arguments.panels;
    document.is_quiz = arguments.quiz;
    let text = document.render(format, &templates)?;
    target.map_or_else(|| output::print(&text), |path| outputs::write(path, &text, arguments.force))?;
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

fn check_options_apply(arguments: &Arguments, format: Format) -> Result<()> {
    let shapes_figure = arguments.width.is_some() || arguments.columns.is_some() || !arguments.panels.is_empty();
    if shapes_figure && !matches!(format, Format::Svg | Format::Tikz | Format::Latex) {
        let error = Error::input("--width, --panels and --columns are for a figure, and this format has none");
        return Err(error.help("write an .svg, .tikz or .tex file"));
    }
    if arguments.quiz && format != Format::Html {
        return Err(Error::input("only a page can be a quiz").help("write an .html file"));
    }
    Ok(())
}

fn points(length: &str) -> Result<usize, &'static str> {
    const UNITS: [(&str, f64); 5] = [("pt", 1.0), ("px", 0.75), ("mm", 2.845), ("cm", 28.45), ("in", 72.27)];
    let measured =
        |&(unit, points): &(&str, f64)| Some(length.strip_suffix(unit)?.trim().parse::<f64>().ok()? * points);
    let points = match length {
        "column" => 240.0,
        "page" => 504.0,
        _ => UNITS.iter().find_map(measured).ok_or("write column, page, or a number with pt, px, mm, cm or in")?,
    };
    (100.0..=5000.0).contains(&points).then_some(points as usize).ok_or("a figure is 100pt to 5000pt wide")
}
