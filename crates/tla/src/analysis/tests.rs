use std::sync::Arc;

use base::{Limits, SourceFile};

use super::{Argument, CallSite, Clause};
use crate::{Binary, Binding, Config, Expr, ExprKind, Level, Loader, Spec};

const BASE: &str = r"
---- MODULE Base ----
EXTENDS Naturals
LOCAL INSTANCE FiniteSets
CONSTANT S
VARIABLE x
RECURSIVE Up(_)
LOCAL Up(n) == IF n = x THEN {} ELSE Up({n})
Members == S
Add(n) == x' = x + n
One == Add(1)
Hiding == \E k \in Up(Cardinality(S)) : Add(k)
Init == x = 0
Spec == Init /\ [][One]_x /\ \A n \in S : WF_x(Add(n))
====";

struct Case {
    spec: Arc<Spec>,
    bindings: Vec<Binding>,
}

impl Case {
    fn new(root: &str, cfg: &str) -> Self {
        let file = SourceFile::new("Root.tla", &format!("---- MODULE Root ----\n{root}\n===={BASE}"));
        let spec = Loader::new(system::host(), Limits::DEFAULT).load(file, &[]).unwrap();
        let cfg = SourceFile::new("Root.cfg", &format!("CONSTANTS {cfg}"));
        Self { spec, bindings: Config::parse(&cfg, &Limits::DEFAULT).unwrap().bindings }
    }

    fn expr(&self, text: &str) -> Expr {
        self.spec.expression(&SourceFile::new("text", text).whole()).unwrap_or_else(|error| panic!("{error}: {text}"))
    }

    /// Each site as a formula, which must resolve, after `~` if it is not whole.
    fn sites(&self, next: &str) -> Vec<String> {
        let show = |site: &CallSite| {
            let Some(path) = &site.path else { return format!("? {}", site.action) };
            let path = path.iter().map(|clause| match clause {
                Clause::Bind { pattern, set } => format!("\\E {pattern} \\in {set} : "),
                Clause::Guard(guard) => format!("{guard} /\\ "),
            });
            let arguments = site.arguments.iter().map(|argument| match argument {
                Argument::Bound(text) | Argument::Constant(text) => text.as_str(),
                Argument::Other(text) => text.as_deref().unwrap(),
            });
            let arguments = format!("({})", arguments.collect::<Vec<_>>().join(", ")).replace("()", "");
            let text = path.collect::<String>() + &site.action + &arguments;
            self.expr(&text);
            if site.whole { text } else { format!("~ {text}") }
        };
        self.spec.call_sites(&self.expr(next), &self.bindings).iter().map(show).collect()
    }
}

#[test]
fn sites_have_the_binders_and_guards_on_their_way() {
    let case = Case::new(
        r"EXTENDS Base
          Idle == x = 0
          proc(self) == Idle /\ IF self = 1 THEN Add(self) ELSE LET two == 2 IN Add(two)
          Next == \/ \E p \in S : proc(p)
                  \/ \E <<a, b>> \in S \X S : Add(a + b) /\ Add(x)
                  \/ \E n : Add(n)",
        "",
    );
    let expected = [
        "Next",
        r"\E p_1 \in S : proc(p_1)",
        r"\E p_1 \in S : Idle /\ (p_1 = 1) /\ Add(p_1)",
        r"\E p_1 \in S : Idle /\ (~(p_1 = 1)) /\ Add(2)",
        r"~ \E <<a_1, b_1>> \in (S \X S) : Add((a_1 + b_1))",
        r"~ \E <<a_1, b_1>> \in (S \X S) : Add(x)",
        "? Add",
    ];
    assert_eq!(case.sites("Next"), expected);
    let sites = case.spec.call_sites(&case.expr("Next"), &[]);
    let parents: Vec<_> = sites.iter().map(|site| site.parent).collect();
    assert_eq!(parents, [None, Some(0), Some(1), Some(1), Some(0), Some(0), Some(0)]);
    let arguments: Vec<_> = sites[2..6].iter().map(|site| site.arguments[0].clone()).collect();
    let other = |text: &str| Argument::Other(Some(text.into()));
    let (bound, constant) = (Argument::Bound("p_1".into()), Argument::Constant("2".into()));
    assert_eq!(arguments, [bound, constant, other("(a_1 + b_1)"), other("x")]);
}

#[test]
fn sites_follow_overrides_as_tlc_does() {
    let root = r"EXTENDS Base
                 O == INSTANCE Base
                 Small(n) == n < 2 /\ O!Add(n)";
    let case = Case::new(root, "Add <- Small");
    let inner = ["Add(1)", "Small(1)", r"(1 < 2) /\ O!Add(1)"];
    assert_eq!(case.sites("One")[1..], inner);
    assert_eq!(case.sites("O!One")[1..], inner);
    assert_eq!(case.sites("O!Add(1)"), ["O!Add(1)"]);
}

#[test]
fn a_plain_instance_shares_an_override_of_what_has_nothing_to_substitute() {
    let root = r"---- MODULE Plain ----  Size == 1  ====
                 ---- MODULE Middle ----  EXTENDS Plain  VARIABLE v  Go(n) == v' = n  Step == Go(Size)  ====
                 VARIABLE y
                 \* This is not LOCAL
                 INSTANCE Middle WITH v <- y
                 Other == {7}";
    let case = Case::new(root, "Size <- Other");
    let mut is_set = |expr: &Expr| matches!(&*expr.kind, ExprKind::Set(_));
    assert!(case.spec.reaches(&[&case.expr("Step")], &case.bindings, &mut is_set));
    assert!(!case.spec.reaches(&[&case.expr("Step")], &[], &mut is_set));
}

#[test]
fn what_the_root_cannot_name_is_unfolded() {
    let case = Case::new(r"VARIABLE y  I(T) == INSTANCE Base WITH S <- T, x <- y[1]", "");
    let size = "(LET FiniteSets_1 == INSTANCE FiniteSets IN FiniteSets_1!Cardinality({7}))";
    let up = "(LET RECURSIVE Up_1(_) Up_1(n_1) == (IF (n_1 = y[1]) THEN {} ELSE Up_1({n_1})) IN Up_1(";
    assert_eq!(case.sites("I({7})!Hiding")[1], format!(r"\E k_1 \in {up}{size})) : I({{7}})!Add(k_1)"));
}

#[test]
fn a_recursive_action_admits_to_ways_that_are_not_listed() {
    let case = Case::new(r"EXTENDS Base  RECURSIVE R(_)  R(n) == Add(n) \/ R(n + 1)", "");
    assert_eq!(case.sites("R(0)"), ["R(0)", "Add(0)", "? R", "? Add", "? R"]);
}

#[test]
fn a_specification_splits_through_instances_and_quantifiers() {
    let case = Case::new(r"VARIABLE y  I == INSTANCE Base WITH S <- {1}, x <- y", "");
    let parts = case.spec.temporal_parts(&case.expr("I!Spec"), &[]).unwrap();
    assert_eq!((&*parts.initial[0].text, parts.initial.len()), ("I!Init", 1));
    assert_eq!((&*parts.steps[0].action, &*parts.steps[0].square), ("I!One", "[I!One]_y"));
    assert_eq!((parts.rest[0].text(), parts.quantified), ("WF_x(Add(n))", false));

    let parts = case.spec.temporal_parts(&case.expr(r"\A v \in {1} : [](y # v) /\ [][y' # v]_<<y>>"), &[]).unwrap();
    assert_eq!(parts.always[0].text, r"(\A v_1 \in {1} : (y # v_1))");
    assert_eq!(parts.steps[0].square, r"(\A v_1 \in {1} : [((y') # v_1)]_<<y>>)");
    assert!(parts.quantified);
    assert!(case.spec.temporal_parts(&case.expr("I!One"), &[]).is_err());
}

#[test]
fn reach_follows_only_what_is_used() {
    let root = r"EXTENDS Base
                 Twice(n) == (x' = n) \cdot (x' = n)
                 I == INSTANCE Base WITH S <- {}, x <- ENABLED Twice(1)";
    let reaches = |cfg, text| {
        let case = Case::new(root, cfg);
        let composes = |expr: &Expr| matches!(*expr.kind, ExprKind::Binary(Binary::Compose, ..));
        case.spec.reaches(&[&case.expr(text)], &case.bindings, &mut { composes })
    };
    assert!(!reaches("", "One") && reaches("Add <- Twice", "One"));
    assert!(reaches("", "Twice(1)") && !reaches("Twice <- Add", "Twice(1)"));
    assert!(reaches("", "I!Init") && !reaches("", "I!Members"));
}

#[test]
fn levels_follow_arguments_and_recursion() {
    let case = Case::new(
        r"EXTENDS Base
          First(a, b) == a
          RECURSIVE A(_), B(_)
          A(n) == B(n)
          B(n) == x + A(n)",
        "",
    );
    let levels = ["First(1, x')", "1 + x", "A(1)", "ENABLED One", "First(x', 1)", "Spec"];
    let expected = [Level::Constant, Level::State, Level::State, Level::State, Level::Action, Level::Temporal];
    assert_eq!(levels.map(|text| case.spec.level(&case.expr(text))), expected);
}
