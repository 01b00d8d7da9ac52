//! The page of `play`: a script, its spec and the compiled engine, in one file.

mod capture;

use std::io::Write;
use std::path::PathBuf;

use base::{Error, Host, Result};
use base64::Engine;
use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::host::files;
use crate::play::{Machine, Playground, STAMP};
use crate::witness::plan::{LoadOptions, Witness};

const ENGINE_FILE: &str = "tlawitness-playground.wasm";
const LARGEST_PAGE: usize = 4_000_000;
const NATIVE: Machine = Machine {
    now: || system::System.now(),
    memory_used: || system::System.memory_used(),
    is_interrupted: || system::System.is_interrupted(),
};

macro_rules! joined {
    ($($name:literal)*) => { concat!($(include_str!(concat!("../../../templates/", $name))),*) };
}

/// The engine as WebAssembly: the named file, or else the one beside the program or in the folder above that.
pub fn engine(named: Option<PathBuf>) -> Result<Vec<u8>> {
    let program = files::real(&std::env::current_exe().unwrap_or_default());
    let usual =
        || program.ancestors().skip(1).take(2).map(|folder| folder.join(ENGINE_FILE)).find(|path| path.is_file());
    let help =
        format!("in tlawitness's repository, run `scripts/build-playground {}`", files::folder_of(&program).display());
    let refuse = |message: String| Error::no_verdict(message).help(&help);
    let path = named.or_else(usual).ok_or_else(|| refuse("this build has no engine for the playground".into()))?;
    let bytes = std::fs::read(&path).map_err(|cause| refuse(format!("cannot read {}: {cause}", path.display())))?;
    if !bytes.starts_with(b"\0asm") || !bytes.windows(STAMP.len()).any(|part| part == STAMP.as_bytes()) {
        return Err(refuse(format!("{} is not the playground's engine of this version", path.display())));
    }
    Ok(bytes)
}

/// The files are opened here as the page will open them, so that what is missing is found now.
pub fn page(witness: &Witness, load_options: &LoadOptions, engine: &[u8]) -> Result<String> {
    let files = capture::files(witness, load_options)?;
    Playground::new(NATIVE).open(files.clone()).map_err(|error| {
        error.help("a page holds scripts, cfgs and modules at relative paths, and allows 2,000 levels of recursion")
    })?;
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    let packed = packer.write_all(engine).and_then(|()| packer.finish());
    let packed = packed.map_err(|cause| Error::no_verdict(format!("cannot pack the engine: {cause}")))?;
    let id = hex::encode(&Sha256::digest(json!(files).to_string())[..8]);
    let data = json!({
        "style": joined!("report/page.css" "play/play.css"),
        "head": joined!("report/head.js"),
        "worker": joined!("play/worker.js"),
        "script": joined!(
            "report/frames.js" "report/views.js" "play/engine.js" "play/stage.js" "play/picker.js" "play/lesson.js"
            "play/editor.js" "play/main.js"
        ),
        // In a script element, only `<` can end the text.
        "data": json!({"id": id, "files": files}).to_string().replace('<', r"\u003c"),
        "engine": base64::engine::general_purpose::STANDARD.encode(packed),
    });
    let page = handlebars::Handlebars::new().render_template(joined!("play/page.html.hbs"), &data);
    let page = page.map_err(|cause| Error::no_verdict(format!("cannot fill the page: {cause}")))?;
    if page.len() > LARGEST_PAGE {
        let message = format!("limit reached: the page would have {} bytes, and may have {LARGEST_PAGE}", page.len());
        return Err(Error::no_verdict(message).help("`tlawitness report` makes a page without the spec or the engine"));
    }
    Ok(page)
}
