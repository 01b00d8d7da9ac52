//! Searches that do not fit in memory, and searches that are stopped and resumed.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::project::Project;
use crate::support::{exits_with, in_repository, tlc_jar};

/// `First` fires, and the condition of `Wraps` is true, only at the start.
const COUNTERS: &str = r"---- MODULE Counters ----
EXTENDS Naturals, TLC
CONSTANT N
VARIABLES c, started
Init == c = [i \in 1..N |-> 0] /\ started = FALSE
First == ~started /\ started' = TRUE /\ UNCHANGED c
Add(i) == started /\ c' = [c EXCEPT ![i] = (@ + 1) % 9] /\ UNCHANGED started
Next == First \/ \E i \in 1..N : Add(i)
Wraps == started /\ (\A i \in 1..N : c[i] = 0) => c[1] < 9
NotFull == \E i \in 1..N : c[i] < 8
Starts == <>started
Counts == TLCSet(1, c)
====
";

const SCRIPT: &str = "spec Counters\nconst N = 5\nvariant short\n  invariant NotFull\nend\n\
                      variant long\n  invariant Wraps\nend\n\
                      explore\nthen short violates NotFull\nthen long holds\nrequire fires First\n";

fn counters(count: usize, invariant: &str) -> Project {
    let config = format!("INIT Init\nNEXT Next\nCONSTANT N = {count}\nINVARIANT {invariant}\n");
    Project::toy().with("Counters.tla", COUNTERS).with("Counters.cfg", config).with("w.witness", SCRIPT)
}

fn embedded(project: &Project, words: &str) -> Command {
    project.command(&format!("{words} --engine embedded"))
}

fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// With their sizes.
fn checkpoints(project: &Project) -> Vec<(PathBuf, u64)> {
    let paths = std::fs::read_dir(project.path("saved")).into_iter().flatten().flatten().map(|entry| entry.path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "checkpoint"));
    let mut all: Vec<_> = paths.filter_map(|path| Some((path.clone(), path.metadata().ok()?.len()))).collect();
    all.sort();
    all
}

/// Sends the signal once the search has been saved so many more times.
fn stop_after(saves: usize, signal: &str, project: &Project, words: &str) -> Output {
    let mut command = embedded(project, &format!("{words} --checkpoint saved --checkpoint-every 0"));
    let mut known = checkpoints(project);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for _ in 0..saves {
        while checkpoints(project) == known && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        known = checkpoints(project);
    }
    if child.try_wait().unwrap().is_none() {
        exits_with(0, Command::new("sh").args(["-c", &format!("kill -s {signal} {}", child.id())]));
    }
    child.wait_with_output().unwrap()
}

#[test]
#[cfg(unix)]
fn a_search_that_is_killed_at_several_points_gives_the_same_report() {
    for words in ["check Counters.tla --format json", "run w.witness --format json"] {
        let project = counters(5, "NotFull");
        let expected = report(&embedded(&project, words).output().unwrap());
        assert_eq!(expected["witnesses"][0]["runs"][0]["distinct_states"], 59_050, "{expected}");
        let resume = format!("{words} --resume");
        assert_eq!(stop_after(4, "KILL", &project, words).status.code(), None);
        for (saves, signal) in [(1, "KILL"), (3, "INT"), (5, "KILL"), (2, "INT"), (8, "KILL")] {
            stop_after(saves, signal, &project, &resume);
        }
        // The second time, only the results are left to read.
        for _ in 0..2 {
            let output = embedded(&project, &format!("{resume} --checkpoint saved")).output().unwrap();
            assert_eq!(report(&output), expected);
            assert!(String::from_utf8_lossy(&output.stderr).contains("resuming from"));
        }
        let searches = expected["witnesses"][0]["runs"].as_array().unwrap().len();
        assert_eq!(std::fs::read_dir(project.path("saved")).unwrap().count(), searches + 1);
    }
}

#[test]
#[cfg(unix)]
fn a_checkpoint_of_something_else_or_a_damaged_one_is_refused() {
    let project = counters(7, "Wraps");
    let stopped = stop_after(2, "INT", &project, "check Counters.tla");
    let said = String::from_utf8_lossy(&[stopped.stdout, stopped.stderr].concat()).into_owned();
    assert!(said.contains("the search is saved in saved") && said.contains("queue"), "{said}");
    let refuses = |words: &str, why: &str| {
        let said = exits_with(2, &mut embedded(&project, &format!("{words} --checkpoint saved")));
        assert!(said.split_whitespace().collect::<Vec<_>>().join(" ").contains(why), "{said}");
    };
    refuses("check Counters.tla", "would be lost");
    refuses("run w.witness --resume", "are of \"Counters.cfg\"");
    refuses("check Counters.tla --no-deadlock --resume", "another cfg");

    let path = checkpoints(&project).remove(0).0;
    let saved = std::fs::read(&path).unwrap();
    let flipped = |at: usize| [&saved[..at], &[saved[at] ^ 1], &saved[at + 1..]].concat();
    let config = project.read("Counters.cfg");
    for (file, content, why) in [
        (project.path("Counters.tla"), COUNTERS.replace("% 9", "% 8").into_bytes(), "another spec"),
        (project.path("Counters.cfg"), config.replace('7', "6").into_bytes(), "another cfg"),
        (project.path("Counters.cfg"), config.replace("Wraps", "NotFull").into_bytes(), "another cfg"),
        (path.clone(), flipped(30), "another format"),
        (path.clone(), flipped(saved.len() / 2), "damaged"),
        (path.clone(), saved[..saved.len() - 1].to_vec(), "damaged"),
        (path.clone(), Vec::new(), "damaged"),
    ] {
        let before = std::fs::read(&file).unwrap();
        std::fs::write(&file, content).unwrap();
        refuses("check Counters.tla --resume", why);
        std::fs::write(&file, before).unwrap();
    }
    assert_eq!(std::fs::read(&path).unwrap(), saved);
}

#[test]
fn a_checkpoint_is_refused_once_the_data_that_the_spec_reads_has_changed() {
    let spec = COUNTERS.replace("TLC\n", "TLC, Json\n").replace("% 9", r#"% JsonDeserialize("data.json").most"#);
    let project = counters(2, "Wraps").with("Counters.tla", spec).with("data.json", r#"{"most": 3}"#);
    exits_with(0, &mut embedded(&project, "check Counters.tla --checkpoint saved"));
    exits_with(0, &mut embedded(&project, "check Counters.tla --checkpoint saved --resume"));
    project.write("data.json", r#"{"most": 4}"#);
    let said = exits_with(2, &mut embedded(&project, "check Counters.tla --checkpoint saved --resume"));
    assert!(said.contains("data.json"), "{said}");
}

#[test]
fn what_cannot_be_saved_is_refused() {
    let project = counters(2, "Counts");
    project.write("walk.witness", "spec Counters\nconst N = 2\nexplore simulate depth 3\nthen finds nothing\n");
    project.write("Live.cfg", "INIT Init\nNEXT Next\nCONSTANT N = 2\nPROPERTY Starts\n");
    for (words, why) in [
        ("check Counters.tla --config Live.cfg --checkpoint live --engine embedded", "checks liveness"),
        ("run w.witness --checkpoint saved --engine tlc", "cannot save one of TLC"),
        ("run w.witness --checkpoint saved --engine both", "cannot save one of TLC"),
        ("run w.witness --checkpoint saved --watch", "cannot be used with"),
        ("run w.witness --resume", "--checkpoint"),
        ("run w.witness --checkpoint saved --resume", "there is no checkpoint"),
        ("run w.witness --checkpoint w.witness", "not a folder"),
        ("run walk.witness --checkpoint saved --engine embedded", "a simulation"),
        ("check Counters.tla --checkpoint saved --engine embedded", "registers"),
    ] {
        let said = exits_with(2, &mut project.command(words));
        assert!(said.contains(why), "{said}");
    }
}

/// Its queue alone would take more than 100 MiB.
fn wide_states() -> Project {
    let spec = "---- MODULE Wide ----\nEXTENDS Naturals\nVARIABLES n, padding\nInit == n = 1 /\\ padding = <<>>\n\
                Next == n < 65536 /\\ n' \\in {2 * n, 2 * n + 1} /\\ padding' = [i \\in 1..200 |-> n']\n\
                Positive == n > 0\n====\n";
    let config = "INIT Init\nNEXT Next\nINVARIANT Positive\nCHECK_DEADLOCK FALSE\n";
    Project::toy().with("Wide.tla", spec).with("Wide.cfg", config).with("scratch/kept", "")
}

#[test]
fn a_search_larger_than_memory_uses_the_disk_and_leaves_nothing_there() {
    let project = wide_states();
    let mut command = embedded(&project, "check Wide.tla --max-memory 96 --workers 2");
    let said = exits_with(0, command.env("TMPDIR", project.path("scratch")));
    assert!(said.contains("131071 states") && said.contains("collisions: the chance"), "{said}");
    assert_eq!(std::fs::read_dir(project.path("scratch")).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_no_verdict_and_leaves_nothing_there() {
    let project = wide_states();
    let check = embedded(&project, "check Wide.tla --max-memory 96");
    let mut command = Command::new("sh");
    command.args(["-c", r#"trap '' XFSZ; ulimit -f 1000; exec "$@""#, "sh"]).arg(check.get_program());
    command.args(check.get_args()).current_dir(project.path("")).env("TMPDIR", project.path("scratch"));
    let said = exits_with(3, &mut command).split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said.contains("the search needs the disk") && said.contains("the search stopped at"), "{said}");
    assert_eq!(std::fs::read_dir(project.path("scratch")).unwrap().count(), 1);
}

/// Ends the process when the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn distributed_tlc_counts_the_states_of_a_compiled_search() {
    let project = Project::toy().with("home/.tlaplus/esc.txt", "NO_STATISTICS\n");
    let script = in_repository("witnesses/deadlock/search.witness");
    exits_with(0, project.command("compile -o out").arg(&script));
    let ours = report(&embedded(&project, "run --variant lower_first --format json").arg(&script).output().unwrap());
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let start = |words: &str| {
        let mut java = Command::new("java");
        java.current_dir(project.path("out")).args(["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
        java.args(["user.home", "java.io.tmpdir"].map(|name| format!("-D{name}={}", project.path("home").display())));
        java.arg("-Djava.rmi.server.hostname=127.0.0.1").arg(format!("-Dtlc2.tool.distributed.TLCServer.port={port}"));
        Running(java.arg("-cp").arg(tlc_jar()).args(words.split(' ')).stdout(Stdio::piped()).spawn().unwrap())
    };
    let mut server =
        start("tlc2.tool.distributed.TLCServer -deadlock -config MCtrace_lower_first_distributed MCtrace_lower_first");
    let lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut said = String::new();
    let mut wait_for = |text: &str| {
        while !said.contains(text) {
            said += &(receiver.recv_timeout(Duration::from_secs(120)).unwrap_or_else(|_| panic!("{said}")) + "\n");
        }
    };
    wait_for("is ready");
    let _worker = start("tlc2.tool.distributed.TLCWorker 127.0.0.1");
    wait_for("No error has been found");
    let states = &ours["witnesses"][0]["runs"][0]["distinct_states"];
    wait_for(&format!(" {states} distinct states found, 0 states left on queue"));
}
