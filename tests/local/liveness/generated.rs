//! Seeded specs, fairness and formulas, against plain TLC. `TLAWITNESS_SEEDS=0..100` asks for more.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::project::Project;
use crate::support::seeds;

const USUAL_SEEDS: std::ops::Range<u64> = 0..5;
const ACTIONS: u32 = 4;
const PROPERTIES: usize = 6;

struct Generator(ChaCha8Rng);

impl Generator {
    fn below(&mut self, bound: u32) -> u32 {
        self.0.random_range(0..bound)
    }

    fn predicate(&mut self) -> String {
        let value = self.below(3);
        match self.below(6) {
            0 => format!("(x = {value})"),
            1 => format!("(y # {value})"),
            2 => format!("(x + y > {value})"),
            3 => format!(r"(x # {value} \/ y = 0)"),
            4 => format!("(ENABLED {})", self.action()),
            _ => "(x = y)".to_owned(),
        }
    }

    fn action(&mut self) -> String {
        format!("A{}", self.below(ACTIONS))
    }

    fn subscript(&mut self) -> &'static str {
        ["vars", "vars", "x"][self.below(3) as usize]
    }

    fn definition(&mut self) -> String {
        let guard = format!("{} # {}", ["x", "y", "x + y"][self.below(3) as usize], self.below(4));
        let mut update = |own: &str, other: &str| match self.below(6) {
            0 | 1 => format!("{own}' = {own}"),
            2 => format!("{own}' = ({own} + 1) % 3"),
            3 => format!("{own}' = {other}"),
            4 => format!(r"{own}' \in {{{own}, {}}}", self.below(3)),
            _ => format!("{own}' = {}", self.below(3)),
        };
        format!(r"{guard} /\ {} /\ {}", update("x", "y"), update("y", "x"))
    }

    fn fairness(&mut self) -> String {
        let (strength, subscript) = (["WF", "SF"][self.below(2) as usize], self.subscript());
        match self.below(5) {
            0 => format!("{strength}_{subscript}(Next)"),
            1 => format!(r"(\A n \in 0..1 : {strength}_{subscript}({} /\ y = n))", self.action()),
            _ => format!("{strength}_{subscript}({})", self.action()),
        }
    }

    /// Over state predicates alone, which TLC takes in any nesting.
    fn nested(&mut self, depth: u32) -> String {
        match if depth == 0 { 0 } else { self.below(7) } {
            0 => self.predicate(),
            1 => format!("([]{})", self.nested(depth - 1)),
            2 => format!("(<>{})", self.nested(depth - 1)),
            3 => format!("({} ~> {})", self.nested(depth - 1), self.nested(depth - 1)),
            4 => format!(r"({} /\ {})", self.nested(depth - 1), self.nested(depth - 1)),
            5 => format!(r"({} \/ {})", self.nested(depth - 1), self.nested(depth - 1)),
            _ => format!("(~{})", self.nested(depth - 1)),
        }
    }

    fn property(&mut self, depth: u32) -> String {
        match self.below(if depth == 0 { 7 } else { 10 }) {
            0 => format!("({} ~> {})", self.nested(1), self.nested(1)),
            1 => format!("([]<>{})", self.nested(2)),
            2 => format!("(<>{})", self.nested(2)),
            3 => format!("([]<><<{}>>_{})", self.action(), self.subscript()),
            4 => format!("(<>[][{}]_{})", self.action(), self.subscript()),
            5 => self.fairness(),
            6 => format!(r"(\{} k \in 0..2 : (x = k) ~> {})", ["A", "E"][self.below(2) as usize], self.predicate()),
            7 => format!("({} => {})", self.property(depth - 1), self.property(depth - 1)),
            8 => format!(r"({} \/ {})", self.property(depth - 1), self.property(depth - 1)),
            _ => format!(r"({} /\ {})", self.property(depth - 1), self.property(depth - 1)),
        }
    }

    fn module(&mut self) -> String {
        let mut text = "---- MODULE G ----\nEXTENDS Naturals\nVARIABLES x, y\nvars == <<x, y>>\n".to_owned();
        text += &format!("Init == x = 0 /\\ y \\in 0..{}\n", self.below(2));
        (0..ACTIONS).for_each(|number| text += &format!("A{number} == {}\n", self.definition()));
        text += "Next == A0 \\/ A1 \\/ A2 \\/ A3\nSpec == Init /\\ [][Next]_vars";
        (0..=self.below(4)).for_each(|_| text += &format!(" /\\ {}", self.fairness()));
        (0..PROPERTIES).for_each(|number| text += &format!("\nP{number} == {}", self.property(1)));
        text + "\n====\n"
    }
}

/// Whether plain TLC finds one of them violated. Nothing if it refuses them as trivial.
fn tlc_finds_violation(project: &Project, properties: &[String]) -> Option<bool> {
    project.write("G.cfg", format!("SPECIFICATION Spec\nPROPERTIES {}\n", properties.join(" ")));
    let (status, said) = project.by_hand(".", "G");
    assert!([0, 13].contains(&status) || said.contains("tautology"), "{}\n{said}", project.read("G.tla"));
    [0, 13].contains(&status).then_some(status == 13)
}

#[test]
fn verdicts_are_those_of_tlc() {
    let (seeds, mut compared) = (seeds(USUAL_SEEDS), [0, 0]);
    for seed in seeds.clone() {
        // With a step that changes nothing, TLC finds no deadlock.
        let module = Generator(ChaCha8Rng::seed_from_u64(seed)).module().replace("\\/ A3", "\\/ A3 \\/ UNCHANGED vars");
        let project = Project::toy().with("G.tla", &module);
        let (violated, kept): (Vec<String>, Vec<String>) =
            (0..PROPERTIES).map(|number| format!("P{number}")).partition(|name| {
                project.write("G.cfg", format!("SPECIFICATION Spec\nPROPERTY {name}\n"));
                // The witness is written only if it passes, so this also judges the lasso as a script.
                let output =
                    project.command("check G.tla --engine embedded --force -o found.witness").output().unwrap();
                let said = String::from_utf8_lossy(&output.stderr);
                assert!(matches!(output.status.code(), Some(0 | 1)), "{name} of\n{module}\n{said}");
                output.status.code() == Some(1)
            });
        let alone = violated.iter().take(if seeds == USUAL_SEEDS { 2 } else { PROPERTIES }).map(std::slice::from_ref);
        for (properties, is_violated) in alone.map(|one| (one, true)).chain([(&kept[..], false)]) {
            if let Some(found) = tlc_finds_violation(&project, properties) {
                assert_eq!(found, is_violated, "{properties:?} of\n{module}");
                compared[usize::from(is_violated)] += properties.len();
            }
        }
    }
    println!("TLC agrees on {} properties that hold, and on {} that are violated", compared[0], compared[1]);
    assert!(compared.iter().all(|&count| count >= seeds.clone().count()), "both verdicts are common: {compared:?}");
}
