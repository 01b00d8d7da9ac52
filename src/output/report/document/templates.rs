//! The built-in templates, and a user's in their place.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base::{Cancellation, Error, Host, Limits, Result, SourceFile};
use handlebars::{Handlebars, handlebars_helper};
use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::output::report::escape;

macro_rules! built_in {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../../templates/report/", $name)))),*] };
}

/// Those without `.hbs` are taken as they are, through the helper `asset`.
const BUILT_IN: [(&str, &str); 16] = built_in!(
    "page.html.hbs" "page.css" "frames.js" "views.js" "stepper.js" "figure.svg.hbs" "figure.tikz.hbs" "shapes.tikz.hbs"
    "report.tex.hbs" "characters.tex" "report.md.hbs" "diagram.mmd.hbs" "notice.html.hbs" "layouts.tikz.hbs" "quiz.js" "head.js"
);

pub struct Templates {
    /// Where those that are not built in come from.
    folder: PathBuf,
    texts: IndexMap<&'static str, Cow<'static, str>>,
}

impl Default for Templates {
    fn default() -> Self {
        Self { folder: PathBuf::new(), texts: BUILT_IN.iter().map(|&(name, text)| (name, text.into())).collect() }
    }
}

impl Templates {
    /// Each file of the folder replaces the built-in one of its name.
    pub fn from_folder(host: &dyn Host, folder: &Path, limits: &Limits) -> Result<Self> {
        let mut templates = Self { folder: folder.to_owned(), ..Self::default() };
        for (name, text) in templates.texts.iter_mut().filter(|(name, _)| host.exists(&folder.join(name))) {
            *text = SourceFile::read(host, &folder.join(name), limits)?.text.clone().into();
        }
        if templates.texts.values().all(|text| matches!(text, Cow::Borrowed(_))) {
            let help = "`tlawitness report --copy-templates DIR` writes the built-in ones, to edit";
            return Err(Error::input(format!("there is no report template in {}", folder.display())).help(help));
        }
        Ok(templates)
    }

    /// By file name.
    pub fn built_in() -> &'static [(&'static str, &'static str)] {
        &BUILT_IN
    }

    pub(super) fn render(
        &self,
        name: &str,
        escape: fn(&str) -> String,
        data: &Json,
        cancellation: &Cancellation,
    ) -> Result<String> {
        handlebars_helper!(code: |text: str| escape::code_span(text));
        handlebars_helper!(block: |language: str, text: str| escape::code_block(language, text));
        handlebars_helper!(breakable: |text: str| escape::breakable_latex(text));
        handlebars_helper!(prose: |text: str| escape::with_code(text, escape::markdown, escape::code_span));
        handlebars_helper!(prose_html: |text: str| {
            escape::with_code(text, escape::markup, |inner| format!("<code>{}</code>", escape::markup(inner)))
        });
        let mut registry = Handlebars::new();
        registry.set_strict_mode(true);
        registry.set_prevent_indent(true);
        registry.register_escape_fn(escape);
        registry.register_helper("code", Box::new(code));
        registry.register_helper("block", Box::new(block));
        registry.register_helper("breakable", Box::new(breakable));
        registry.register_helper("prose", Box::new(prose));
        registry.register_helper("prose_html", Box::new(prose_html));
        registry.register_helper("asset", Box::new(Asset(self)));
        for (name, text) in self.texts.iter().filter_map(|(name, text)| Some((name.strip_suffix(".hbs")?, text))) {
            let registered = registry.register_template_string(name, text);
            registered.map_err(|cause| self.mistake(name, cause.pos(), cause.reason()))?;
        }
        let mut output = Output { bytes: Vec::new(), cancellation };
        let filled = registry.render_to_write(name, data, &mut output);
        cancellation.check()?;
        filled.map_err(|cause| {
            let place = cause.line_no.zip(cause.column_no);
            self.mistake(cause.template_name.as_deref().unwrap_or(name), place, cause.reason())
        })?;
        Ok(String::from_utf8_lossy(&output.bytes).into_owned())
    }

    fn mistake(&self, name: &str, place: Option<(usize, usize)>, cause: &dyn std::fmt::Display) -> Error {
        let name = format!("{name}.hbs");
        let file = SourceFile::new(self.folder.join(&name), self.texts.get(&*name).map_or("", |text| text));
        let offset = place.map_or(0, |(line, column)| file.offset(line, column));
        let error = Error::input(format!("cannot fill the template {name}: {cause}")).at(&file.span(offset..offset));
        error.help("templates are Handlebars; docs/reports.md lists their data")
    }
}

/// Stops the filling of a template at Ctrl-C or at the memory limit.
struct Output<'a> {
    bytes: Vec<u8>,
    cancellation: &'a Cancellation,
}

impl std::io::Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.cancellation.poll().map_err(|_| std::io::ErrorKind::Other)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

struct Asset<'a>(&'a Templates);

impl handlebars::HelperDef for Asset<'_> {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &handlebars::Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        _: &'rc handlebars::Context,
        _: &mut handlebars::RenderContext<'reg, 'rc>,
    ) -> Result<handlebars::ScopedJson<'rc>, handlebars::RenderError> {
        let text = helper.param(0).and_then(|name| self.0.texts.get(name.value().as_str()?));
        let unknown = || handlebars::RenderErrorReason::InvalidParamType("the name of a built-in file");
        Ok(Json::from(text.ok_or_else(unknown)?.trim_end()).into())
    }
}
