//! One commit's files, by way of the user's own git, so that their credentials and mirrors apply.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use base::{Error, Result};
use system::interrupt;

use super::{Pin, SCHEMES};
use crate::host::child::Child;
use crate::host::files;

/// Git sets these for its hooks. If they were inherited, our commands would act on the user's repository.
const OTHER_REPOSITORY: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
];
const SETTINGS: [&str; 5] =
    ["core.hooksPath=/dev/null", "core.autocrlf=false", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"];
/// These beat the user's settings and the repository's own attributes, so a checkout has the committed bytes.
const NO_CONVERSION: &str = "* -text -ident -filter !working-tree-encoding\n";

pub(super) fn check_out(pin: &Pin, repository: &Path, tree: &Path) -> Result<()> {
    let failure = |why: &str| {
        let help = format!("with a copy at hand, pass --source {}=DIR", pin.name);
        Error::no_verdict(format!("cannot fetch `{}` from {}: {why}", pin.name, pin.url)).at(&pin.span).help(help)
    };
    let program = which::which("git").map_err(|_| failure("git is not installed"))?;
    let git = |words: &str, operands: &[&OsStr]| {
        let mut command = isolated(&program);
        command.env("GIT_DIR", repository).args(words.split(' ')).args(operands);
        let (status, said) = Child::output(command)?;
        if status.success() { Ok(()) } else { Err(failure(said.trim())) }
    };
    let (address, commit) = (pin.address(), pin.commit.to_ascii_lowercase());
    let format = if commit.len() == 40 { "sha1" } else { "sha256" };
    git(&format!("init --quiet --bare --template= --object-format={format}"), &[])?;
    files::write_atomically(&repository.join("info/attributes"), NO_CONVERSION)?;
    let fetch = "fetch --quiet --no-tags --no-recurse-submodules";
    if git(&format!("{fetch} --depth=1 --"), &[address.as_ref(), commit.as_ref()]).is_err() {
        // Some servers give only whole branches.
        interrupt::check()?;
        git(&format!("{fetch} --"), &[address.as_ref(), "+refs/*:refs/fetched/*".as_ref()])?;
    }
    let found = git(&format!("cat-file -e {commit}^{{commit}}"), &[]);
    interrupt::check()?;
    found.map_err(|_| failure(&format!("it has no commit {commit}")))?;
    let operands = [tree.as_os_str()].into_iter().chain(["read-tree", "-u", "--reset", &commit].map(OsStr::new));
    git("--work-tree", &operands.collect::<Vec<_>>())
}

fn isolated(program: &Path) -> Command {
    let mut command = Command::new(program);
    for variable in OTHER_REPOSITORY {
        command.env_remove(variable);
    }
    command
        .env("GIT_ALLOW_PROTOCOL", SCHEMES.join(":"))
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_LFS_SKIP_SMUDGE", "1");
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command
}
