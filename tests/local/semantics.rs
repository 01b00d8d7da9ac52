//! What a user's own spec and cfg mean to the embedded engine.

use std::process::Command;

use tempfile::TempDir;

use crate::support::{exits_with, tlawitness, tlc_jar};

const COUNTER: &str = "VARIABLE x\nInit == x = 0\nNext == x < 3 /\\ x' = x + 1";

struct Model(TempDir);

impl Model {
    /// The module `M`, which has `Init` and `Next`.
    fn new(body: &str, config: &str) -> Self {
        let config = format!("INIT Init NEXT Next\nCHECK_DEADLOCK FALSE\n{config}\n");
        let model = Self(tempfile::tempdir().unwrap()).file("M.cfg", config);
        model.module(
            "M",
            &format!(
                "EXTENDS Integers, Sequences, FiniteSets, TLC{}{body}",
                if body.starts_with(',') { "" } else { "\n" }
            ),
        )
    }

    fn module(self, name: &str, body: &str) -> Self {
        self.file(&format!("{name}.tla"), format!("---- MODULE {name} ----\n{body}\n====\n"))
    }

    fn file(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
        self
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = tlawitness();
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    #[track_caller]
    fn gives(&self, arguments: &str, status: i32, part: &str) {
        let said = exits_with(status, self.command(arguments).args(["--engine", "embedded"]));
        assert!(said.split_whitespace().collect::<Vec<_>>().join(" ").contains(part), "no {part:?} in:\n{said}");
    }

    #[track_caller]
    fn checks(&self, status: i32, part: &str) {
        self.gives("check M.tla", status, part);
    }
}

#[test]
fn results_that_are_remembered_are_not_mixed_up() {
    let body = r"VARIABLES paused, errors, clock
Init == paused = FALSE /\ errors = 0 /\ clock = 0
Next == \/ (\E i \in {1, 2} : paused) /\ UNCHANGED <<paused, errors, clock>>
        \/ (\E i \in {1, 2} : errors < i) /\ clock' = clock + 1 /\ UNCHANGED <<paused, errors>>
Small == clock < 100";
    Model::new(body, "INVARIANT Small").checks(1, "Small");
}

#[test]
fn a_lone_carriage_return_ends_a_comment() {
    Model::new(&format!("{COUNTER}\nInv == x < 2"), "\\* checked:\rINVARIANT Inv").checks(1, "Inv");
    Model::new(&format!("{COUNTER}\nInv == TRUE \\* and\r /\\ x < 2"), "INVARIANT Inv").checks(1, "Inv");
}

#[test]
fn only_a_comment_may_hold_a_byte_that_is_not_text() {
    let with = |line: &[u8]| {
        let text =
            [b"M\xfcller\n---- MODULE M ----\nVARIABLE x\n", line, b"\nInit == x = 0\nNext == x' = x\n====\n\xfc"];
        Model::new("", "").file("M.tla", text.concat())
    };
    with(b"(* M\xfcller *) \\* \xe9").checks(0, "1 state");
    with(b"Name == \"(* M\xfcller *)\"").checks(2, "M.tla:4: a byte here is not UTF-8");
    with(b"M\xfcller == 1").checks(2, "M.tla:4: a byte here is not UTF-8");
    Model::new(COUNTER, "")
        .file("M.cfg", b"INIT Init \\* \xfc\nNEXT Next\nCONSTANT A = \"\xfc\"")
        .checks(2, "M.cfg:3: a byte");
    let wide = "\u{feff}INIT Init NEXT Next".encode_utf16().flat_map(u16::to_le_bytes);
    Model::new(COUNTER, "").file("M.cfg", Vec::from_iter(wide)).checks(1, "deadlock");
}

#[test]
fn a_cfg_may_stand_in_its_module() {
    let text = |config| format!("---- MODULE M ----\nEXTENDS Naturals\n{COUNTER}\nInv == x < 2\n====\n{config}");
    let model = |config| Model::new("", "").file("M.tla", text(config));
    model("---- CONFIG M ----\nINIT Init NEXT Next INVARIANT Inv\n====\nnotes").gives(
        "check M.tla --config M.tla",
        1,
        "Inv",
    );
    model("---- CONFIG M ----\nINIT Init NEXT Next ;\n====").gives("check M.tla --config M.tla", 2, "M.tla:9");
    model("").gives("check M.tla --config M.tla", 2, "no CONFIG section");
}

#[test]
fn each_keyword_of_a_cfg_is_honoured_or_refused() {
    let body = format!(
        r#"{COUNTER}
Four == TLCGet("stats").distinct = 4 /\ TLCGet("diameter") = 4 /\ TLCGet("generated") = 4
Five == LET n == TLCGet("distinct") IN n = 5
AtTwo == x = 2
AtNine == x = 9
Rises == x' > x
Falls == x' < x"#
    );
    for (config, status, part) in [
        ("POSTCONDITION Four", 0, "Four"),
        ("POSTCONDITION Five", 1, "n = 4"),
        ("POSTCONDITIONS Four Five", 1, "postcondition Five"),
        ("POSTCONDITION Four POSTCONDITION Five", 1, "postcondition Five"),
        ("_POSSIBLE AtTwo Rises", 0, "Rises"),
        ("_POSSIBLE AtTwo AtNine", 1, "AtNine"),
        ("_POSSIBLE Falls", 1, "Falls"),
        ("_PERIODIC Four", 3, "_PERIODIC is not supported"),
        ("_RL_REWARD Four", 3, "_RL_REWARD is not supported"),
        ("CHECK_DEADLOCK TRUE", 2, "CHECK_DEADLOCK is given twice"),
        ("ALIAS Nowhere", 2, "Nowhere"),
    ] {
        Model::new(&body, config).checks(status, part);
    }
}

#[test]
fn a_module_of_the_users_is_not_replaced_by_a_built_in() {
    let model = Model::new(&format!(", SequencesExt\n{COUNTER}\nInv == Contains(<<1, 2>>, 1)"), "INVARIANT Inv");
    model.checks(2, "one of the CommunityModules");
    model
        .module("SequencesExt", "EXTENDS Integers, Sequences\nContains(s, e) == \\E i \\in 2..Len(s) : s[i] = e")
        .checks(1, "Inv");
}

#[test]
fn a_step_may_change_the_kind_of_a_value() {
    let body = "VARIABLE m\nInit == m = \"none\"\nClear == m' = \"none\"\nPut == m' \\in [v : {1}]\nNext == Clear \\/ Put\nOk == TRUE";
    let model = Model::new(body, "").file("m.witness", "spec M\ninvariant Ok\nPut\nexpect m.v = 1\nClear\nPut\n");
    model.gives("run m.witness", 0, "PASS");
    let compared = body.replace("Next == Clear \\/ Put", "Next == Clear /\\ Put");
    Model::new(&compared, "").checks(2, "cannot tell whether");
}

#[test]
fn values_that_no_output_could_hold_are_refused() {
    let growing = |next| Model::new(&format!("VARIABLE v\nInit == v = <<>>\nNext == v' = {next}"), "");
    growing("<<v>>").gives("check M.tla --max-recursion 100", 3, "nested more than 100 deep");
    growing("<<v, v>>").checks(3, "parts");
}

#[test]
fn the_environment_reaches_only_a_model_that_names_it() {
    let body = format!(
        ", IOUtils\n{COUNTER}\nInv == DOMAIN IOEnv \\subseteq {{\"MOST\"}} /\\ (\"MOST\" \\in DOMAIN IOEnv => IOEnv.MOST = \"3\")"
    );
    let model = Model::new(&body, "INVARIANT Inv").module("IOUtils", "IOEnv == CHOOSE e : TRUE");
    exits_with(0, model.command("check M.tla --engine embedded").env("MOST", "3").env("SECRET", "x"));
    exits_with(1, model.command("check M.tla --engine embedded").env("MOST", "2"));
    exits_with(0, model.command("check M.tla --engine embedded --env MOST=3").env("MOST", "2"));
}

/// TLC takes the members as it first met them, and the first of two names fastest.
#[test]
fn a_model_that_sets_registers_is_searched_in_the_order_of_tlc() {
    let body = r#"ASSUME TLCSet(1, 0)
VARIABLES x, n
Init == x = <<>> /\ n = 0
Next == \E a \in {"zz", "yy"}, b \in 1..2 :
          /\ Len(x) < 2 /\ (b > 0 \/ b > 1)
          /\ x' = Append(x, <<a, b>>) /\ n' = TLCGet(1)
Count == TLCSet(1, TLCGet(1) + 1)
Inv == ~(x = << <<"yy", 1>>, <<"zz", 2>> >> /\ n = 16)"#;
    let model = Model::new(body, "").file("M.cfg", "INIT Init NEXT Next CONSTRAINT Count INVARIANT Inv");
    exits_with(1, model.command("check M.tla --no-deadlock --engine both --workers 1 --tlc").arg(tlc_jar()));
    model.gives("check M.tla --workers 2", 1, "Inv");
}

#[test]
fn a_spec_can_read_the_run() {
    let check = |predicate: &str, status| {
        let body = format!(", TLCExt\nASSUME TLCGet(\"config\").mode = \"bfs\"\n{COUNTER}\nInv == {predicate}");
        Model::new(&body, "INVARIANT Inv").checks(status, "Inv");
    };
    check(r#"TLCGet("config").worker = 1 /\ ~TLCGet("config").deadlock"#, 0);
    check(r#"TLCGet("level") = x + 1 /\ TLCGet("distinct") = x + 1 /\ TLCGet("queue") = 0"#, 0);
    check(r#"TLCGet("distinct") < 3"#, 1);
    check(r"Trace = [i \in 1..x + 1 |-> [x |-> i - 1]]", 0);
    check("Len(Trace) < 4", 1);
    let body = "VARIABLE x\nInit == x = TLCGet(\"level\")\nNext == x' = x\nInv == x = 0";
    Model::new(body, "INVARIANT Inv").checks(0, "Inv");
    let body = format!("ASSUME TLCGet(\"config\").mode = \"simulate\"\n{COUNTER}\nInv == x < 9");
    let model = Model::new(&body, "")
        .file("m.witness", "spec M\ninvariant Inv\nexplore simulate depth 3\nthen finds nothing\n");
    model.gives("run m.witness", 0, "PASS");
    model.checks(2, "assumption is false");
}
