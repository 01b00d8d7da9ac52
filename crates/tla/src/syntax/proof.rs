//! Theorems and proofs are not read. This finds where one ends.

use super::Parser;
use crate::operators::Fixity;
use crate::tokens::{END, NAME, PROOF_STEP};

impl Parser {
    /// From the token before a statement or list of facts, up to the next unit of the module.
    pub(super) fn skip_proof(&mut self) {
        let (mut open_lets, mut defining, mut after_step) = (0usize, false, false);
        loop {
            let previous = self.tag();
            self.at += 1;
            let is_inside = match self.tag() {
                "----" | "====" | END => false,
                "ASSUME" => after_step || matches!(previous, "THEOREM" | "==" | "SUFFICES" | "ASSUME" | "," | "::"),
                "CONSTANT" | "VARIABLE" => matches!(previous, "NEW" | "ASSUME" | ","),
                "INSTANCE" => after_step || previous == "==",
                _ => open_lets > 0 || defining || !self.starts_unit(self.at),
            };
            if !is_inside {
                return;
            }
            open_lets = (open_lets + usize::from(self.tag() == "LET")).saturating_sub(usize::from(self.tag() == "IN"));
            after_step = self.tag() == PROOF_STEP && !matches!(previous, "BY" | "USE" | "HIDE" | "ONLY" | ",");
            if after_step {
                defining = self.tag_at(self.at + 1) == "DEFINE" || self.starts_definition(self.at + 1);
            }
        }
    }

    pub(super) fn starts_unit(&self, at: usize) -> bool {
        let tag = self.tag_at(at);
        matches!(tag, "CONSTANT" | "VARIABLE" | "RECURSIVE" | "LOCAL" | "INSTANCE" | "ASSUME" | "AXIOM" | "THEOREM")
            || matches!(tag, "----" | "====" | END)
            || self.starts_definition(at)
    }

    fn starts_definition(&self, at: usize) -> bool {
        let fixity = |at| self.token(at).operator.map(|operator| operator.fixity);
        let sign = match (self.tag_at(at), self.tag_at(at + 1), fixity(at + 1)) {
            ("-.", NAME, _) | (NAME, _, Some(Fixity::Postfix)) => at + 2,
            (NAME, "(" | "[", _) => self.past_brackets(at + 1),
            (NAME, _, Some(Fixity::Infix | Fixity::LeftInfix)) if self.tag_at(at + 2) == NAME => at + 3,
            (NAME, ..) => at + 1,
            _ => return false,
        };
        self.tag_at(sign) == "=="
    }

    /// Brackets nested past the limit are not followed, which keeps this linear.
    fn past_brackets(&self, mut at: usize) -> usize {
        let mut open = 0;
        loop {
            match self.tag_at(at) {
                "(" | "[" if open < self.limits.max_nesting => open += 1,
                ")" | "]" | "]_" if open == 1 => return at + 1,
                ")" | "]" | "]_" => open -= 1,
                "(" | "[" | END => return at,
                _ => {}
            }
            at += 1;
        }
    }
}
