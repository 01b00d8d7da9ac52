//! Random TLA+ expressions that are well typed and defined everywhere, since TLC stops at its first error.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// What the expressions may use. `P` is a set of model values.
pub const PRELUDE: &str = r"EXTENDS Integers, Sequences, FiniteSets, Bags, TLC
CONSTANT P
RECURSIVE Total(_)
Total(S) == IF S = {} THEN 0 ELSE LET m == CHOOSE m \in S : TRUE IN (m + 2 * Total(S \ {m})) % 89
Twice(F(_), arg) == F(F(arg))
lhs ++ rhs == (lhs * 3 + rhs) % 11
Pick(S, other) == IF S = {} THEN other ELSE CHOOSE m \in S : TRUE
Few(S) == IF Cardinality(S) <= 3 THEN S ELSE {CHOOSE m \in S : TRUE}
At(list, i, other) == IF i \in DOMAIN list THEN list[i] ELSE other
Triangle[m \in 0..6] == IF m = 0 THEN 0 ELSE m + Triangle[m - 1]";

/// A type is a word. It starts with `i`nteger, `b`oolean, `t`ext or `m`odel value, and each further letter wraps it:
/// in a `S`et, a se`Q`uence, a `F`unction on `P`, a `R`ecord or a `T`uple, the last two beside an integer.
///
/// In a rule, `«iS»` is any expression of that type. `X` is the type that is wanted less its last letter, `W` the wanted
/// type itself, and `A` a type picked for this use of the rule. `$1` and `$2` are fresh names, and `«b|A»` is an
/// expression that may use `$1` as an `A`.
const RULES: &[(char, &[&str])] = &[
    (
        '*',
        &[
            "IF «b» THEN «W» ELSE «W»",
            "CASE «b» -> «W» [] «b» -> «W» [] OTHER -> «W»",
            "LET $1 == «A» IN «W|A»",
            "LET $2($1) == «W|A» IN $2(«A»)",
            "Twice(LAMBDA $1 : «W|W», «W»)",
            "«WF»[«m»]",
            "«WR».item",
            "«WT»[2]",
            "At(«WQ», «i», «W»)",
            "Head(Append(«WQ», «W»))",
            "Pick(«WS», «W»)",
            "Pick({$1 \\in «WS» : «b|W»}, «W»)",
        ],
    ),
    (
        'i',
        &[
            "«i» + «i»",
            "«i» - «i»",
            "(«i» * «i») % 97",
            "«i» \\div (1 + («i» % 3))",
            "-«i»",
            "(2 + («i» % 2)) ^ («i» % 4)",
            "«i» ++ «i»",
            "Cardinality(«AS»)",
            "Len(«AQ»)",
            "Len(«t»)",
            "Total(«iS»)",
            "Triangle[«i» % 7]",
            "«AR».count",
            "BagCardinality(SetToBag(«AS») (-) SetToBag(«AS»))",
            "CopiesIn(«A», SetToBag(«AS») (+) SetToBag(«AS»))",
            "BagCardinality((SetToBag(«AS») (+) SetToBag(«AS»)) (-) SetToBag(«AS»))",
        ],
    ),
    (
        'b',
        &[
            "«b» /\\ «b»",
            "«b» \\/ «b»",
            "«b» => «b»",
            "«b» <=> «b»",
            "~«b»",
            "«A» = «A»",
            "«A» # «A»",
            "«i» < «i»",
            "«i» >= «i»",
            "«A» \\in «AS»",
            "«A» \\notin «AS»",
            "«AS» \\subseteq «AS»",
            "«i» \\in Nat",
            "«i» \\in Nat \\ «iS»",
            "«AS» \\in SUBSET «AS»",
            "«AQ» \\in Seq(«AS»)",
            "«AF» \\in [P -> «AS»]",
            "«AR» \\in [count : Nat, item : «AS»]",
            "«AT» \\in Int \\X «AS»",
            "\\A $1 \\in «AS» : «b|A»",
            "\\E $1 \\in «AS» : «b|A»",
            "\\E <<$2, $1>> \\in «ATS» : $2 > 0 /\\ «b|A»",
        ],
    ),
    ('t', &["«t» \\o «t»", "ToString(«i»)"]),
    (
        'S',
        &[
            "{«X», «X», «X»}",
            "«W» \\cup «W»",
            "«W» \\cap «W»",
            "«W» \\ «W»",
            "{$1 \\in «W» : «b|X»}",
            "{«X|A» : $1 \\in «AS»}",
            "{«X|A» : $2 \\in 1..2, $1 \\in «AS»}",
            "UNION «WS»",
            "UNION (SUBSET Few(«W»))",
            "DOMAIN [$1 \\in «W» |-> «i|X»]",
        ],
    ),
    (
        'Q',
        &[
            "<<«X», «X»>>",
            "Append(«W», «X»)",
            "«W» \\o «W»",
            "Tail(<<«X»>> \\o «W»)",
            "SubSeq(«W» \\o <<«X», «X»>>, 1 + («i» % 2), «i» % 3)",
            "SelectSeq(«W», LAMBDA $1 : «b|X»)",
            "[$1 \\in 1..(«i» % 4) |-> «X|i»]",
            "[Append(«W», «X») EXCEPT ![1] = «X»]",
        ],
    ),
    (
        'F',
        &[
            "[$1 \\in P |-> «X|m»]",
            "[«W» EXCEPT ![«m»] = «X»]",
            "[«W» EXCEPT ![«m»] = «X», ![«m»] = IF «b» THEN @ ELSE «X»]",
            "(«m» :> «X») @@ «W»",
        ],
    ),
    ('R', &["[item |-> «X», count |-> «i»]", "[«W» EXCEPT !.count = @ + 1, !.item = «X»]", "(\"item\" :> «X») @@ «W»"]),
    ('T', &["<<«i», «X»>>", "[«W» EXCEPT ![1] = @ - «i»]"]),
];

/// Rules for the types that end in these letters, in which `X` is what comes before them.
const SPECIAL_RULES: &[(&str, &str)] = &[
    ("iS", "(«i» % 3)..(«i» % 5)"),
    ("iS", "DOMAIN «AQ»"),
    ("mS", "DOMAIN «AF»"),
    ("tS", "DOMAIN «AR»"),
    ("iQ", "SortSeq(«W», LAMBDA $1, $2 : $1 > $2)"),
    ("SS", "SUBSET Few(«XS»)"),
    ("TS", "(0..(«i» % 2)) \\X Few(«XS»)"),
    ("RS", "[count : {«i», 0}, item : Few(«XS»)]"),
    ("FS", "[P -> {«X», «X»}]"),
    ("QS", "[1..(«i» % 3) -> Few(«XS»)]"),
    ("SF", "[«W» EXCEPT ![«m»] = @ \\cup {«X»}]"),
    ("RF", "[«W» EXCEPT ![«m»].item = «X»]"),
];

pub struct Generator {
    numbers: ChaCha8Rng,
    /// Names, with their types.
    scope: Vec<(String, String)>,
    names_made: usize,
}

impl Generator {
    pub fn new(seed: u64, variables: &[(&str, &str)]) -> Self {
        let scope = variables.iter().map(|&(name, kind)| (name.into(), kind.into())).collect();
        Self { numbers: ChaCha8Rng::seed_from_u64(seed), scope, names_made: 0 }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.numbers.random_range(0..bound as u32) as usize
    }

    pub fn any_type(&mut self, most_wrappings: usize) -> String {
        let mut kind = String::from(self.one_of(&["i", "i", "b", "t", "m"]));
        for _ in 0..self.below(most_wrappings + 1) {
            kind += self.one_of(&["S", "S", "Q", "F", "R", "T"]);
        }
        kind
    }

    pub fn expression(&mut self, wanted: &str, depth: usize) -> String {
        if depth == 0 || self.below(8) == 0 {
            return self.leaf(wanted);
        }
        let (inner, last) = wanted.split_at(wanted.len() - 1);
        let general = self.below(4) == 0 || last == "m";
        let own = RULES.iter().filter(|(letter, _)| if general { *letter == '*' } else { last.starts_with(*letter) });
        let special = SPECIAL_RULES.iter().filter_map(|(end, rule)| Some((*rule, wanted.strip_suffix(end)?)));
        let rules: Vec<_> = own.flat_map(|(_, rules)| rules.iter().map(|rule| (*rule, inner))).chain(special).collect();
        let ((rule, inner), any) = (self.one_of(&rules), self.any_type(1));
        self.names_made += 2;
        let [name, other] = [0, 1].map(|offset| format!("k{}", self.names_made + offset));
        let rule = rule.replace("$1", &name).replace("$2", &other);
        let resolve = |kind: &str| kind.replace('X', inner).replace('W', wanted).replace('A', &any);
        let mut text = String::new();
        for (at, piece) in rule.split(['«', '»']).enumerate() {
            if at % 2 == 0 {
                text += piece;
                continue;
            }
            let (outer, mut kinds) = (self.scope.len(), piece.split('|').map(resolve));
            let kind = kinds.next().unwrap();
            self.scope.extend(kinds.map(|bound| (name.clone(), bound)));
            text += &self.expression(&kind, depth - 1);
            self.scope.truncate(outer);
        }
        format!("({text})")
    }

    fn leaf(&mut self, wanted: &str) -> String {
        let names: Vec<String> =
            self.scope.iter().filter(|(_, kind)| kind == wanted).map(|(name, _)| name.clone()).collect();
        if !names.is_empty() && self.below(4) > 0 {
            return self.one_of(&names);
        }
        let (inner, last) = wanted.split_at(wanted.len() - 1);
        let count = self.below(3);
        let mut items = |count| (0..count).map(|_| self.leaf(inner)).collect::<Vec<_>>().join(", ");
        match last {
            "S" => format!("{{{}}}", items(count)),
            "Q" => format!("<<{}>>", items(count)),
            "F" => format!("[each{0} \\in P |-> {1}]", wanted.len(), items(1)),
            "R" => format!("[count |-> {count}, item |-> {}]", items(1)),
            "T" => format!("<<{count}, {}>>", items(1)),
            "i" => self.one_of(&["0", "1", "2", "3", "7", "(-1)", "(-5)"]).into(),
            "b" => self.one_of(&["TRUE", "FALSE"]).into(),
            "t" => self.one_of(&["\"\"", "\"zed\"", "\"alpha\"", "\"a b\"", "\"item\""]).into(),
            _ => self.one_of(&["Pick(P, 0)", "Pick(P \\ {Pick(P, 0)}, 0)"]).into(),
        }
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
