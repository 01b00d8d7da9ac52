//! The private folder and the `java` command of one run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use base::{Error, Result};

use super::archive::Archive;
use super::{Job, Tlc, classpath};

/// Java ignores those that it is too old or too new for.
const ALWAYS: [&str; 10] = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-Xlog:disable",
    "-Dfile.encoding=UTF-8",
    "-Dstdout.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Dtlc2.tool.impl.Tool.cdot=true",
    "-Dtlc2.TLC.progressInterval=1",
];
const FOR_START_UP: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+DisableExplicitGC"];
const FOR_THROUGHPUT: [&str; 1] = ["-XX:+UseParallelGC"];
/// Some thousands of levels at the usual limit, where plain Java allows a few hundred. TLC slows with the square of
/// the depth, so with more an endless recursion takes minutes to fail.
const STACK_KIB_PER_LEVEL: usize = 2;

pub(super) fn prepare(job: &Job) -> Result<tempfile::TempDir> {
    let write = || {
        let folder =
            tempfile::Builder::new().prefix("tlawitness-").tempdir_in(std::path::absolute(std::env::temp_dir())?)?;
        for inner in ["home/.tlaplus", "tmp"] {
            std::fs::create_dir_all(folder.path().join(inner))?;
        }
        std::fs::write(folder.path().join("home/.tlaplus/esc.txt"), "NO_STATISTICS\n")?;
        for file in &job.files {
            std::fs::write(folder.path().join(file.path.file_name().unwrap_or_default()), &file.text)?;
        }
        Ok(folder)
    };
    write().map_err(|cause: std::io::Error| {
        Error::no_verdict(format!("cannot write TLC's files under {}: {cause}", std::env::temp_dir().display()))
            .help("TMPDIR names another folder")
    })
}

pub(super) fn command(tlc: &Tlc, job: &Job, folder: &Path) -> Result<(Command, Option<Archive>)> {
    let libraries = job.libraries.iter().filter_map(|path| std::path::absolute(path.join(".")).ok());
    let (jars, folders): (Vec<PathBuf>, _) =
        libraries.map(|path| path.components().collect()).partition(|path: &PathBuf| path.is_file());
    let mut entries = tlc.classpath().to_vec();
    entries.extend(jars.into_iter().filter(|jar| !tlc.classpath().contains(jar)));
    let archive = Archive::of(&tlc.java, &entries);
    let property = |name: &str, value: OsString| OsString::from_iter([format!("-D{name}=").into(), value]);
    let stack_mib = (job.limits.max_recursion.saturating_mul(STACK_KIB_PER_LEVEL) >> 10).clamp(8, 1000);

    let mut java = Command::new(&tlc.java);
    java.current_dir(folder).args(ALWAYS).args(if job.long { &FOR_THROUGHPUT[..] } else { &FOR_START_UP });
    java.args(archive.as_ref().map(Archive::flag));
    java.args([format!("-Xmx{}m", job.limits.max_memory), format!("-Xss{stack_mib}m")]);
    java.arg(property("user.home", folder.join("home").into()));
    java.arg(property("java.io.tmpdir", folder.join("tmp").into()));
    if !folders.is_empty() {
        java.arg(property("TLA-Library", classpath::join(&folders)?));
    }
    java.arg("-cp").arg(classpath::join(&entries)?);
    java.args(["tlc2.TLC", "-tool", "-metadir", "states", "-checkpoint", "0", "-workers"])
        .arg(job.workers.max(1).to_string());
    java.args(&job.arguments).arg(&*job.root);
    // Java takes the encoding of file names from the locale.
    #[cfg(target_os = "linux")]
    java.env("LC_ALL", "C.UTF-8");
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut java, 0);
    Ok((java, archive))
}
