use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::witness::plan::Code;

fn formatted(text: &str) -> String {
    format(&SourceFile::new("test.witness", text), &Limits::DEFAULT).unwrap()
}

#[test]
fn indents_blocks_and_aligns_captions() {
    let messy = "\n\nspec   Lock\nconst N=2\n\n\n\nbranch  b\n\nLook( a ,b )\\* looks\n            \\* and goes on\n\\* alone\nTake (a) (* takes *)  \n\nend";
    let tidy = r"spec Lock
const N = 2

branch b
  Look(a, b)                     \* looks
                                 \* and goes on
  \* alone
  Take(a)                        (* takes *)
end
";
    assert_eq!(formatted(messy), tidy);
}

#[test]
fn keeps_lists_strings_and_operators() {
    assert_eq!(
        formatted("repeat 1\n\texpect /\\ a\n\t       /\\ b\nend"),
        "repeat 1\n  expect /\\ a\n         /\\ b\nend\n"
    );
    assert_eq!(formatted("      expect (/\\ a \\/\n   b)"), "expect    (/\\ a \\/\nb)\n");
    assert_eq!(formatted("expect F( + ) = G( * )  /\\ s = \"a ,  b\""), "expect F( + ) = G( * ) /\\ s = \"a ,  b\"\n");
    assert_eq!(formatted("  evidence \"t.rs\" \"a \n   b\""), "evidence \"t.rs\" \"a \n   b\"\n");
}

const STATEMENTS: &[&str] = &[
    "Look( a,b )",
    "do end(p)",
    "I!Act (1) with m \\in  S where m.to = \"(* no *)\"",
    "expect /\\ a\n       /\\ \\/ b  \\* inner\n          \\/ c",
    "expect\n\t/\\ a\n\n\t/\\ b",
    "define F(x) ==   /\\ x\n                 /\\ é",
    "Act(1,\n2) giving /\\ x'\n          /\\ y'",
    "about \"one\n  two\n\n  three\"",
    "const  N=<<1,2>>",
    "(* a\n   b *)",
    "\\* a comment  ",
    "(* before *) Step",
    "seek x = 1 within 2 using A ;B",
    "",
];
const TRAILERS: &[&str] = &["", "", "  ", "\\* caption", "\t(* one *) \\* two", " (* over\n lines *)"];

/// Deeper blocks are indented by any amount, but the statements of one block by the same.
fn block(depth: u32) -> BoxedStrategy<String> {
    let line = (prop::sample::select(STATEMENTS), prop::sample::select(TRAILERS)).prop_map(|(a, b)| format!("{a}{b}"));
    let entry = match depth {
        0 => line.boxed(),
        _ => prop_oneof![3 => line, 1 => block(depth - 1).prop_map(|body| format!("repeat  2\n{body}\nend"))].boxed(),
    };
    let indented = |(entries, indent): (Vec<String>, usize)| {
        let lines = entries.iter().flat_map(|entry| entry.split('\n')).map(|line| " ".repeat(indent) + line);
        lines.collect::<Vec<_>>().join("\n")
    };
    (prop::collection::vec(entry, 0..6), 0..9usize).prop_map(indented).boxed()
}

/// Each statement's tokens, caption, and the columns of its bullets from the first; then every comment.
fn meaning(text: &str) -> Option<Vec<String>> {
    let file = SourceFile::new("test.witness", text);
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let statement = |chunk: &layout::Chunk| {
        let code = Code::of(&chunk.span);
        let all: Vec<Token> = tokens(code.text(), 0).collect();
        let bullets: Vec<isize> =
            all.iter().filter(|token| matches!(token.text, r"/\" | r"\/")).map(|token| token.column as isize).collect();
        let columns: Vec<isize> = bullets.iter().map(|column| column - bullets[0]).collect();
        format!("{:?} {columns:?} {:?}", all.iter().map(|token| words(token.text)).collect::<Vec<_>>(), chunk.caption)
    };
    let comments = tokens(text, 0).filter(|token| token.class == Class::Comment).map(|token| words(token.text));
    Some(layout::chunks(&file, &Limits::DEFAULT).ok()?.iter().map(statement).chain(comments).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn keeps_meaning_and_is_idempotent(text in block(2)) {
        let once = format(&SourceFile::new("test.witness", &text), &Limits::DEFAULT);
        prop_assume!(once.is_ok());
        let once = once.unwrap();
        prop_assert_eq!(meaning(&once), meaning(&text));
        prop_assert_eq!(formatted(&once), once);
    }
}
