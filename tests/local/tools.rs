//! Finding and installing TLC, and what becomes of Java when things go wrong.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use crate::support::{exits_with, sha256, tlawitness, tlc_jar};

fn with_cache(cache: &Path, words: &[&str]) -> Command {
    let mut command = tlawitness();
    command.env("TLAWITNESS_CACHE", cache).env("NO_PROXY", "127.0.0.1").args(words);
    command
}

/// Answers one request, and announces `length` bytes whatever it sends.
fn serve(body: &[u8], length: usize) -> String {
    let (listener, body) = (TcpListener::bind("127.0.0.1:0").unwrap(), body.to_vec());
    let url = format!("http://{}/tla2tools.jar", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut client = listener.accept().unwrap().0;
        BufReader::new(&client).lines().map(Result::unwrap).find(String::is_empty);
        write!(client, "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n").unwrap();
        client.write_all(&body).unwrap();
    });
    url
}

fn names_in(folder: &Path) -> Vec<String> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| file.file_name().display().to_string()).collect()
}

#[test]
fn install_keeps_only_a_whole_and_checked_tlc() {
    let (cache, jar) = (tempfile::tempdir().unwrap(), std::fs::read(tlc_jar()).unwrap());
    let install = |status, url: &str, checksum: &str| {
        exits_with(status, &mut with_cache(cache.path(), &["tlc", "install", "--url", url, "--sha256", checksum]))
    };
    assert!(install(3, &serve(&jar[..999], jar.len()), &sha256(&jar)).contains("cannot download"));
    assert!(install(3, &serve(b"page", 4), &sha256(&jar)).contains("has the checksum"));
    assert!(install(3, &serve(b"page", 4), &sha256(b"page")).contains("is not a TLC jar"));
    assert!(install(2, "http://127.0.0.1/", "12ab").contains("not a SHA-256"));
    assert_eq!(names_in(cache.path()), [""; 0]);
    assert!(exits_with(3, &mut with_cache(cache.path(), &["doctor"])).contains("tlawitness tlc install"));

    let url = serve(&jar, jar.len());
    assert!(install(0, &url, &sha256(&jar)).contains("TLC 2.15 is installed"));
    assert!(install(0, &url, &sha256(&jar)).contains("TLC 2.15"), "a second install needs no server");
    install(3, &serve(b"page", 4), &sha256(b"page"));
    assert_eq!(names_in(cache.path()), ["tla2tools.jar"]);
    assert!(exits_with(0, &mut with_cache(cache.path(), &["doctor"])).contains("ok  TLC     2.15"));
}

#[test]
fn installed_modules_serve_a_spec_with_no_option() {
    let (cache, mut jar) = (tempfile::tempdir().unwrap(), zip::ZipWriter::new(std::io::Cursor::new(Vec::new())));
    jar.start_file("SequencesExt.tla", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(b"---- MODULE SequencesExt ----\nNothing == <<>>\n====\n").unwrap();
    let spec = "---- MODULE Idle ----\nEXTENDS SequencesExt\nVARIABLE x\nInit == x = Nothing\nNext == x' = x\n====\n";
    std::fs::write(cache.path().join("Idle.tla"), spec).unwrap();
    std::fs::write(cache.path().join("idle.witness"), "spec Idle\nNext\nexpect x = <<>>\n").unwrap();
    let run = |status| {
        exits_with(status, with_cache(cache.path(), &["run", "--engine=both"]).arg(cache.path().join("idle.witness")))
    };
    let install = |jar: &[u8]| {
        let words = ["tlc", "install", "--url", &serve(jar, jar.len()), "--sha256", &sha256(jar)];
        exits_with(0, &mut with_cache(cache.path(), &words))
    };
    install(&std::fs::read(tlc_jar()).unwrap());
    assert!(run(2).contains("SequencesExt"));
    assert!(install(&jar.finish().unwrap().into_inner()).contains("overrides are installed"));
    run(0);
}

#[test]
fn doctor_names_what_is_missing() {
    let doctor = |jar: &Path| {
        let mut command = tlawitness();
        command.arg("doctor").env("TLAWITNESS_TLC", jar);
        command
    };
    assert!(exits_with(3, doctor(&tlc_jar()).env("PATH", "").env_remove("JAVA_HOME")).contains("Java was not found"));
    assert!(exits_with(3, &mut doctor(Path::new("absent.jar"))).contains("absent.jar does not exist"));
    assert!(exits_with(3, &mut doctor(Path::new("Cargo.toml"))).contains("there is no TLC in"));
    assert!(exits_with(3, doctor(&tlc_jar()).args(["--timeout", "1ms"])).contains("TLC timed out"));
    assert!(exits_with(3, doctor(&tlc_jar()).args(["--max-memory", "3"])).contains("out of memory"));
}

#[test]
fn runs_share_one_archive_and_do_without_a_cache() {
    let cache = tempfile::tempdir().unwrap();
    let doctor = |cache: &Path| exits_with(0, with_cache(cache, &["doctor", "--tlc"]).arg(tlc_jar()));
    std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| doctor(cache.path()))).map(|run| run.join().unwrap()));
    assert!(doctor(cache.path()).contains("ok  trial"));
    let names = names_in(cache.path());
    assert!(names.len() <= 2 && names.iter().all(|name| !name.ends_with("partial")), "{names:?}");
    assert!(doctor(&tlc_jar().join("not a folder")).contains("ok  trial"));
}

#[cfg(target_os = "linux")]
mod processes {
    use std::process::{Child, Stdio};
    use std::time::Duration;

    use super::*;

    fn eventually<T>(attempt: impl Fn() -> Option<T>) -> T {
        let pause = |_| std::thread::sleep(Duration::from_millis(5));
        (0..12_000).map(pause).find_map(|()| attempt()).expect("it never happened")
    }

    /// The Java whose private folder is under `folder`.
    fn java_under(folder: &Path) -> Option<i32> {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        let java = processes.find(|process| {
            let line = std::fs::read_to_string(process.path().join("cmdline")).unwrap_or_default();
            line.contains("tlc2.TLC") && line.contains(folder.to_str().unwrap())
        });
        java?.file_name().to_str()?.parse().ok()
    }

    fn signal(process: i32, signal: i32) {
        // SAFETY: a plain system call, on a process that this test started.
        assert_eq!(unsafe { libc::kill(process, signal) }, 0);
    }

    /// Java is held still, so that it cannot end by itself.
    fn start(folder: &Path) -> (Child, i32) {
        let mut doctor = tlawitness();
        doctor.args(["doctor", "--tlc"]).arg(tlc_jar()).env("TMPDIR", folder).stdout(Stdio::piped());
        let (product, java) = (doctor.spawn().unwrap(), eventually(|| java_under(folder)));
        signal(java, libc::SIGSTOP);
        (product, java)
    }

    #[test]
    fn ctrl_c_and_a_killed_tlc_give_no_verdict_and_leave_nothing() {
        for cause in ["interrupted", "TLC was killed"] {
            let folder = tempfile::tempdir().unwrap();
            let (product, java) = start(folder.path());
            match cause {
                "interrupted" => signal(product.id() as i32, libc::SIGINT),
                _ => signal(java, libc::SIGKILL),
            }
            let output = product.wait_with_output().unwrap();
            assert_eq!(output.status.code(), Some(3));
            assert!(String::from_utf8_lossy(&output.stdout).contains(cause), "{output:?}");
            assert_eq!((java_under(folder.path()), names_in(folder.path())), (None, Vec::new()));
        }
    }

    #[test]
    fn java_does_not_outlive_a_killed_product() {
        let folder = tempfile::tempdir().unwrap();
        let (mut product, _) = start(folder.path());
        product.kill().unwrap();
        product.wait().unwrap();
        eventually(|| java_under(folder.path()).is_none().then_some(()));
    }
}
