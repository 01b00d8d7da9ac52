//! `drive`, with drivers that are right, wrong and broken.

use serde_json::Value as Json;

use crate::support::in_repository;
use crate::support::traces::Folder;

/// Its argument picks a fault.
const BANK: &str = r#"
import json, sys, time
fault, balance, approved = sys.argv[1], 100, set()
for line in sys.stdin:
    step, reply = json.loads(line), {}
    assert ("state" in step) == (step["step"] == 0)
    if step["step"] == 2:
        if fault == "crash": sys.exit("out of cheese")
        if fault == "chatter": print("hello", flush=True)
        if fault == "hang":
            time.sleep(600)
    if step["action"] == "Approve":
        if balance < 70 or fault == "strict" and approved: reply["refused"] = "no"
        else: approved.add(step["args"][0])
    if step["action"] == "Pay":
        if step["args"][0] not in approved or balance < 70 and fault not in ("overdraws", "blind"):
            reply["refused"] = "no"
            balance -= fault == "fee"
        else:
            approved.remove(step["args"][0])
            balance -= 71 if fault == "rounds" else 70
    reply["state"] = {"blind": {}, "typo": {"balanse": 1}}.get(fault, {"balance": balance, "approved": list(approved)})
    print(json.dumps(reply), flush=True)
if fault == "extra": print("{}")
if fault == "leak": sys.exit(9)
"#;

fn bank() -> Folder {
    let read = |name: &str| std::fs::read_to_string(in_repository("witnesses/first").join(name)).unwrap();
    Folder::with(&[("bank.py", BANK), ("Bank.tla", &read("Bank.tla")), ("recheck.witness", &read("recheck.witness"))])
}

#[test]
fn the_first_difference_fails_and_a_broken_driver_is_an_error() {
    let folder = bank();
    for (fault, status, message) in [
        ("none", 0, "takes 3 steps, and refuses 1; compared: balance, approved"),
        ("rounds", 1, "after step 3, Pay(\"atm\"):\n    balance is 30 in the spec, and 29 in the code"),
        ("overdraws", 1, "the code takes step 4, Pay(\"web\"), which the spec refuses"),
        ("strict", 1, "the code refuses step 2, Approve(\"web\"), which the spec allows: `no`"),
        ("fee", 1, "after refusing step 4"),
        ("typo", 2, "did you mean `balance`?"),
        ("chatter", 2, "answers step 2, Approve(\"web\") with `hello`"),
        ("extra", 2, "after its last answer, the driver printed `{}`"),
        ("crash", 3, "ended before it answered step 2"),
        ("leak", 3, "exit status: 9"),
    ] {
        let said = folder.run(status, &format!("drive recheck.witness --variant fixed -- python3 bank.py {fault}"));
        assert!(said.contains(message), "{fault}: {said}");
    }
    assert!(folder.run(2, "drive recheck.witness --variant fixed -- ./nowhere").contains("cannot start ./nowhere"));
    assert!(folder.run(2, "drive recheck.witness -- python3 bank.py none").contains("--variant: original, fixed"));
    let report = folder.run(1, "drive recheck.witness --variant fixed --format json -- python3 bank.py rounds");
    let result = &serde_json::from_str::<Json>(&report).unwrap()["results"][0];
    assert_eq!((&result["step"], &result["differences"][0]["code"]), (&3.into(), &"29".into()));
}

#[test]
fn a_driver_that_hangs_is_ended_with_what_it_started() {
    let folder = bank();
    folder.write("wrapper.sh", "python3 bank.py hang\necho never\n");
    // The output is complete only once every process that shares it has ended.
    let said = folder.run(3, "drive recheck.witness --variant fixed --timeout 3s -- sh wrapper.sh");
    assert!(said.contains("did not answer step 2") && !said.contains("never"), "{said}");
}

#[test]
fn a_pass_is_never_empty() {
    let folder = bank();
    let said = folder.run(2, "drive recheck.witness --variant original -- python3 bank.py blind");
    assert!(said.contains("nothing was compared"), "{said}");
    for (steps, status, message) in [
        ("cannot Pay(_)", 0, "refuses 2"),
        ("expect balance = 100", 2, "no step to drive"),
        ("Pay(\"atm\")", 1, "does not pass on the spec"),
        ("cannot Approve(\"atm\") giving balance' = 0", 3, "refuses only this outcome"),
    ] {
        folder.write("own.witness", &format!("spec Bank\nconst Recheck = TRUE\ninvariant NoOverdraft\n{steps}\n"));
        let said = folder.run(status, "drive own.witness -- python3 bank.py none");
        assert!(said.contains(message), "{steps}: {said}");
    }
}

#[test]
fn another_outcome_that_the_spec_allows_is_no_failure_of_the_code() {
    let spec = "---- MODULE Coin ----\nVARIABLE side\nInit == side = 0\nToss == side' \\in {1, 2}\nNext == Toss\nInv == TRUE\n====\n";
    let folder =
        Folder::with(&[("Coin.tla", spec), ("toss.witness", "spec Coin\ninvariant Inv\nToss giving side' = 1\n")]);
    folder.write(
        "coin.sh",
        "for side in 0 \"$1\"; do read -r _; echo \"{\\\"state\\\": {\\\"side\\\": $side}}\"; done\n",
    );
    for (side, status) in [(1, 0), (2, 3), (3, 1)] {
        folder.run(status, &format!("drive toss.witness -- sh coin.sh {side}"));
    }
}

#[test]
fn covering_runs_find_what_a_driver_gets_wrong() {
    let folder = bank();
    folder.run(0, "export recheck.witness --variant fixed --cover -o runs");
    for (fault, status) in [("none", 0), ("overdraws", 1), ("rounds", 1)] {
        folder.run(status, &format!("drive runs -- python3 bank.py {fault}"));
    }
}
