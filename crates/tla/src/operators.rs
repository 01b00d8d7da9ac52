//! Operator symbols: their spellings, and how tightly each binds in SANY.

use Fixity::{Infix, LeftInfix, Postfix, Prefix};

#[derive(Debug, PartialEq, Eq)]
pub struct Operator {
    /// The one ASCII spelling that stands for all its synonyms.
    pub name: &'static str,
    pub fixity: Fixity,
    low: u8,
    high: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    Prefix,
    Infix,
    /// `a + b + c` needs no brackets.
    LeftInfix,
    Postfix,
}

/// The operator with this spelling, where `-` is subtraction.
pub fn any(spelling: &str) -> Option<&'static Operator> {
    infix(spelling).or_else(|| prefix(spelling)).or_else(|| postfix(spelling))
}

pub fn prefix(spelling: &str) -> Option<&'static Operator> {
    Some(match spelling {
        "~" | r"\lnot" | r"\neg" | "¬" => &const { Operator::new("~", 4, 4, Prefix) },
        "[]" | "□" => &const { Operator::new("[]", 4, 15, Prefix) },
        "<>" | "◇" | "⋄" => &const { Operator::new("<>", 4, 15, Prefix) },
        "ENABLED" => &const { Operator::new("ENABLED", 4, 15, Prefix) },
        "UNCHANGED" => &const { Operator::new("UNCHANGED", 4, 15, Prefix) },
        "SUBSET" => &const { Operator::new("SUBSET", 10, 13, Prefix) },
        "UNION" => &const { Operator::new("UNION", 10, 13, Prefix) },
        "DOMAIN" => &const { Operator::new("DOMAIN", 10, 13, Prefix) },
        "-." | "-" => &const { Operator::new("-.", 12, 12, Prefix) },
        _ => return None,
    })
}

pub fn postfix(spelling: &str) -> Option<&'static Operator> {
    Some(match spelling {
        "'" => &const { Operator::new("'", 15, 15, Postfix) },
        "^+" | "⁺" => &const { Operator::new("^+", 15, 15, Postfix) },
        "^*" => &const { Operator::new("^*", 15, 15, Postfix) },
        "^#" => &const { Operator::new("^#", 15, 15, Postfix) },
        _ => return None,
    })
}

pub fn infix(spelling: &str) -> Option<&'static Operator> {
    Some(match spelling {
        "=>" | "⇒" | "⟹" => &const { Operator::new("=>", 1, 1, Infix) },
        "<=>" | r"\equiv" | "≡" | "⇔" | "⟺" => &const { Operator::new("<=>", 2, 2, Infix) },
        "~>" | "↝" | "⇝" => &const { Operator::new("~>", 2, 2, Infix) },
        "-+->" | "⇸" | "⥅" => &const { Operator::new("-+->", 2, 2, Infix) },
        r"/\" | r"\land" | "∧" => &const { Operator::new(r"/\", 3, 3, LeftInfix) },
        r"\/" | r"\lor" | "∨" => &const { Operator::new(r"\/", 3, 3, LeftInfix) },
        "=" => &const { Operator::new("=", 5, 5, Infix) },
        "#" | "/=" | "≠" => &const { Operator::new("#", 5, 5, Infix) },
        r"\in" | "∈" => &const { Operator::new(r"\in", 5, 5, Infix) },
        r"\notin" | "∉" => &const { Operator::new(r"\notin", 5, 5, Infix) },
        r"\subseteq" | "⊆" => &const { Operator::new(r"\subseteq", 5, 5, Infix) },
        "<" => &const { Operator::new("<", 5, 5, Infix) },
        ">" => &const { Operator::new(">", 5, 5, Infix) },
        "<=" | "=<" | r"\leq" | "≤" => &const { Operator::new("<=", 5, 5, Infix) },
        ">=" | r"\geq" | "≥" => &const { Operator::new(">=", 5, 5, Infix) },
        r"\subset" | "⊂" => &const { Operator::new(r"\subset", 5, 5, Infix) },
        r"\supset" | "⊃" => &const { Operator::new(r"\supset", 5, 5, Infix) },
        r"\supseteq" | "⊇" => &const { Operator::new(r"\supseteq", 5, 5, Infix) },
        ":=" | "≔" => &const { Operator::new(":=", 5, 5, Infix) },
        "::=" | "⩴" => &const { Operator::new("::=", 5, 5, Infix) },
        "|-" | "⊢" => &const { Operator::new("|-", 5, 5, Infix) },
        "|=" | "⊨" => &const { Operator::new("|=", 5, 5, Infix) },
        "-|" | "⊣" => &const { Operator::new("-|", 5, 5, Infix) },
        "=|" | "⫤" => &const { Operator::new("=|", 5, 5, Infix) },
        r"\prec" | "≺" => &const { Operator::new(r"\prec", 5, 5, Infix) },
        r"\succ" | "≻" => &const { Operator::new(r"\succ", 5, 5, Infix) },
        r"\preceq" | "⪯" => &const { Operator::new(r"\preceq", 5, 5, Infix) },
        r"\succeq" | "⪰" => &const { Operator::new(r"\succeq", 5, 5, Infix) },
        r"\sim" | "∼" => &const { Operator::new(r"\sim", 5, 5, Infix) },
        r"\simeq" | "≃" => &const { Operator::new(r"\simeq", 5, 5, Infix) },
        r"\ll" | "≪" => &const { Operator::new(r"\ll", 5, 5, Infix) },
        r"\gg" | "≫" => &const { Operator::new(r"\gg", 5, 5, Infix) },
        r"\asymp" | "≍" => &const { Operator::new(r"\asymp", 5, 5, Infix) },
        r"\approx" | "≈" => &const { Operator::new(r"\approx", 5, 5, Infix) },
        r"\cong" | "≅" => &const { Operator::new(r"\cong", 5, 5, Infix) },
        r"\sqsubset" | "⊏" => &const { Operator::new(r"\sqsubset", 5, 5, Infix) },
        r"\sqsubseteq" | "⊑" => &const { Operator::new(r"\sqsubseteq", 5, 5, Infix) },
        r"\sqsupset" | "⊐" => &const { Operator::new(r"\sqsupset", 5, 5, Infix) },
        r"\sqsupseteq" | "⊒" => &const { Operator::new(r"\sqsupseteq", 5, 5, Infix) },
        r"\doteq" | "≐" => &const { Operator::new(r"\doteq", 5, 5, Infix) },
        r"\propto" | "∝" => &const { Operator::new(r"\propto", 5, 5, Infix) },
        r"\cdot" | "⋅" => &const { Operator::new(r"\cdot", 5, 14, LeftInfix) },
        "@@" => &const { Operator::new("@@", 6, 6, LeftInfix) },
        ":>" => &const { Operator::new(":>", 7, 7, Infix) },
        "<:" => &const { Operator::new("<:", 7, 7, Infix) },
        r"\" => &const { Operator::new(r"\", 8, 8, Infix) },
        r"\cup" | r"\union" | "∪" => &const { Operator::new(r"\cup", 8, 8, LeftInfix) },
        r"\cap" | r"\intersect" | "∩" => &const { Operator::new(r"\cap", 8, 8, LeftInfix) },
        ".." | "‥" => &const { Operator::new("..", 9, 9, Infix) },
        "..." | "…" => &const { Operator::new("...", 9, 9, Infix) },
        "$" => &const { Operator::new("$", 9, 13, LeftInfix) },
        "$$" => &const { Operator::new("$$", 9, 13, LeftInfix) },
        "??" | "⁇" => &const { Operator::new("??", 9, 13, LeftInfix) },
        "##" => &const { Operator::new("##", 9, 13, LeftInfix) },
        r"\uplus" | "⊎" => &const { Operator::new(r"\uplus", 9, 13, LeftInfix) },
        r"\sqcap" | "⊓" => &const { Operator::new(r"\sqcap", 9, 13, LeftInfix) },
        r"\sqcup" | "⊔" => &const { Operator::new(r"\sqcup", 9, 13, LeftInfix) },
        "!!" | "‼" => &const { Operator::new("!!", 9, 13, Infix) },
        r"\wr" | "≀" => &const { Operator::new(r"\wr", 9, 14, Infix) },
        "+" => &const { Operator::new("+", 10, 10, LeftInfix) },
        "++" => &const { Operator::new("++", 10, 10, LeftInfix) },
        r"\oplus" | "(+)" | "⊕" => &const { Operator::new(r"\oplus", 10, 10, LeftInfix) },
        "%" => &const { Operator::new("%", 10, 11, Infix) },
        "%%" => &const { Operator::new("%%", 10, 11, LeftInfix) },
        "|" => &const { Operator::new("|", 10, 11, LeftInfix) },
        "||" | "‖" => &const { Operator::new("||", 10, 11, LeftInfix) },
        r"\X" | r"\times" | "×" => &const { Operator::new(r"\X", 10, 13, LeftInfix) },
        "-" => &const { Operator::new("-", 11, 11, LeftInfix) },
        "--" => &const { Operator::new("--", 11, 11, LeftInfix) },
        r"\ominus" | "(-)" | "⊖" => &const { Operator::new(r"\ominus", 11, 11, LeftInfix) },
        "*" => &const { Operator::new("*", 13, 13, LeftInfix) },
        "**" => &const { Operator::new("**", 13, 13, LeftInfix) },
        "&" => &const { Operator::new("&", 13, 13, LeftInfix) },
        "&&" => &const { Operator::new("&&", 13, 13, LeftInfix) },
        r"\o" | r"\circ" | "∘" => &const { Operator::new(r"\o", 13, 13, LeftInfix) },
        r"\odot" | "(.)" | "⊙" => &const { Operator::new(r"\odot", 13, 13, LeftInfix) },
        r"\otimes" | r"(\X)" | "⊗" => &const { Operator::new(r"\otimes", 13, 13, LeftInfix) },
        r"\star" | "⋆" => &const { Operator::new(r"\star", 13, 13, LeftInfix) },
        r"\bigcirc" | "◯" => &const { Operator::new(r"\bigcirc", 13, 13, LeftInfix) },
        r"\bullet" | "●" => &const { Operator::new(r"\bullet", 13, 13, LeftInfix) },
        "/" => &const { Operator::new("/", 13, 13, Infix) },
        "//" => &const { Operator::new("//", 13, 13, Infix) },
        r"\div" | "÷" => &const { Operator::new(r"\div", 13, 13, Infix) },
        r"\oslash" | "(/)" | "⊘" => &const { Operator::new(r"\oslash", 13, 13, Infix) },
        "^" => &const { Operator::new("^", 14, 14, Infix) },
        "^^" => &const { Operator::new("^^", 14, 14, Infix) },
        _ => return None,
    })
}

impl Operator {
    const fn new(name: &'static str, low: u8, high: u8, fixity: Fixity) -> Self {
        Self { name, fixity, low, high }
    }

    pub fn arity(&self) -> usize {
        if matches!(self.fixity, Infix | LeftInfix) { 2 } else { 1 }
    }

    /// False both ways round where the two ranges of precedence overlap.
    pub fn binds_tighter_than(&self, other: &Self) -> bool {
        self.low > other.high
    }
}
