use base::{ErrorKind, Limits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn read(text: &str) -> Value {
    parse(text, &Limits::DEFAULT).unwrap()
}

#[track_caller]
fn check(text: &str, canonical: &str) {
    assert_eq!(read(text).to_string(), canonical);
}

#[test]
fn equal_values_have_one_text() {
    check("{3, 1, 2, 1}", "{1, 2, 3}");
    check("-1..1", "{-1, 0, 1}");
    check("(2 :> 6 @@ 1 :> 5)", "<<5, 6>>");
    check("(2 :> 2 @@ 3 :> 3)", "(2 :> 2 @@ 3 :> 3)");
    check("<< [ b |-> 1,\n a |-> << >> ] >>", "<<[a |-> <<>>, b |-> 1]>>");
    check("(\"a\" :> m1)", "[a |-> m1]");
    check("[IF |-> 1]", "(\"IF\" :> 1)");
    check("SUBSET {1, 2}", "{{}, {1}, {2}, {1, 2}}");
    check("[{a} -> 1..2]", "{(a :> 1), (a :> 2)}");
    check("-2147483648", "(-2147483647 - 1)");
}

#[test]
fn infinite_sets_stay_symbolic() {
    for text in ["Nat", "STRING", "Seq({1})", "(SUBSET Int)", "[a: Nat, b: {1}]", "[Nat -> {1}]", "(Nat \\ {0})"] {
        check(text, text);
    }
}

#[test]
fn bad_text_is_refused() {
    for text in ["", "{1,", "2147483648", "1 2", "SUBSET 1", "\"open", "1..2..3"] {
        assert_eq!(parse(text, &Limits::DEFAULT).unwrap_err().kind(), ErrorKind::BadInput, "{text}");
    }
    for text in ["{".repeat(9999), "SUBSET ".repeat(9999), "<<".repeat(9999)] {
        assert_eq!(parse(&text, &Limits::DEFAULT).unwrap_err().kind(), ErrorKind::NoVerdict);
    }
}

#[test]
fn long_values_wrap() {
    let value = read("[log |-> <<[term |-> 1], [term |-> 2]>>, seen |-> 1..9]");
    let lines = ["[log |-> <<[term |-> 1],", "           [term |-> 2]>>,", " seen |-> {1, 2, 3, 4, 5, 6,"];
    assert_eq!(value.pretty(28), lines.join("\n") + "\n           7, 8, 9}]");
    assert_eq!(value.abridged(8), "[log |->...");
}

#[test]
fn a_diff_names_the_smallest_parts() {
    let changes = diff(
        &read("(n1 :> [term |-> 1, s |-> {1}, q |-> <<>>])"),
        &read("(n1 :> [term |-> 2, s |-> {2}, q |-> <<7>>])"),
    );
    let found: Vec<_> = changes.iter().map(|change| (change.path_text(), change.kind.clone())).collect();
    let (one, two) = (Value::int(1), Value::int(2));
    let expected = [
        ("[n1].q[1]".to_owned(), ChangeKind::Added(Value::int(7))),
        ("[n1].s".to_owned(), ChangeKind::Members { added: vec![two.clone()], removed: vec![one.clone()] }),
        ("[n1].term".to_owned(), ChangeKind::Replaced { before: one, after: two }),
    ];
    assert_eq!(found, expected);
}

#[test]
fn editing_leaves_other_holders_alone() {
    let original = read("<<{1}, {2}>>");
    for held in [CowValue::borrow(&original), original.clone().into(), original.clone().shared().into()] {
        let mut builder = ValueBuilder::edit(held);
        builder.values()[0] = Value::int(0);
        assert_eq!(builder.finish(), read("<<0, {2}>>"));
    }
    assert_eq!(original.clone().shared().to_string(), "<<{1}, {2}>>");
}

#[test]
fn small_values_have_distinct_fingerprints() {
    let all = read("[1..4 -> {0, 1, 2, a, \"a\", TRUE, {}, <<>>, {0}, <<0>>, <<0, 0>>, {{}}, [a |-> 0]}]");
    let prints: std::collections::HashSet<u32> = all.slots().iter().map(|one| one.fingerprint() as u32).collect();
    assert!(prints.len() + 2 >= all.slots().len());
}

fn values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        any::<bool>().prop_map(Value::bool),
        prop_oneof![0..3, any::<i32>(), Just(i32::MIN)].prop_map(Value::int),
        "[ab \"\\\\\n\té{<]{0,3}".prop_map(|text| Value::string(&text)),
        "m[12]".prop_map(|name| Value::model(&name)),
    ];
    scalar.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::set),
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::tuple),
            prop::collection::vec((inner.clone(), inner), 0..4).prop_map(Value::function),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn text_reads_back(value in values(), width in 0..60usize) {
        prop_assert_eq!(&read(&value.to_string()), &value);
        prop_assert_eq!(read(&value.pretty(width)).fingerprint(), value.fingerprint());
    }

    #[test]
    fn the_order_is_total_and_agrees_with_equality(a in values(), b in values(), c in values()) {
        prop_assert_eq!(a.cmp(&b), b.cmp(&a).reverse());
        prop_assert_eq!(a.cmp(&b).is_eq(), a == b);
        prop_assert_eq!(a.fingerprint() == b.fingerprint(), a == b);
        prop_assert_eq!(diff(&a, &b).is_empty(), a == b);
        prop_assert!(!(a <= b && b <= c) || a <= c);
    }

    #[test]
    fn permuting_is_renaming(value in values()) {
        let swap = read("(m1 :> m2 @@ m2 :> m1)");
        let renamed = value.to_string().replace("m1", "#").replace("m2", "m1").replace('#', "m2");
        prop_assert_eq!(value.permuted(swap.as_function().unwrap()), read(&renamed));
    }
}

#[test]
fn states_come_back_from_their_bytes() {
    let texts = [
        "<<TRUE, FALSE, -1, 2147483647, -2147483648, \"\", \"é\", a, \"a\">>",
        "<<{}, <<>>, {{1}, {1, 2}}, [a |-> {1}, b |-> [a |-> {1}, b |-> 2]], (2 :> a @@ <<1>> :> b)>>",
        "<<Nat, Seq({1}), [a: Nat, b: {1}], {1, 2}>>",
    ];
    let states = texts.map(|text| State::new(read(text).as_tuple().unwrap().to_vec()));
    let mut bytes = Vec::new();
    codec::encode(states.iter(), &mut bytes);
    let decoded = codec::decode(&bytes).unwrap();
    assert_eq!(decoded, states);
    assert!(decoded.iter().map(State::fingerprint).eq(states.iter().map(State::fingerprint)));
    assert!((0..bytes.len()).all(|length| codec::decode(&bytes[..length]).is_none()));
}

#[test]
fn sharing_changes_no_value_even_when_the_table_is_full() {
    let table = crate::shared::SharedValues::new(16, 64);
    let value = |n: i32| Value::tuple([Value::set((0..n % 3).map(Value::int)), Value::int(n)]);
    let shared: Vec<Value> = (0..200).map(|n| table.share(value(n))).collect();
    assert!(
        (0..).zip(&shared).all(|(n, shared)| *shared == value(n) && shared.fingerprint() == value(n).fingerprint())
    );
    assert!(table.share(value(1)).is(&shared[1]));
    let last = &shared[199];
    assert!(last.lasting_word().is_none() && last.as_tuple().unwrap()[0].is(&shared[1].as_tuple().unwrap()[0]));
}
