use base::{ErrorKind, Limits, Result, SourceFile};
use tla::Loader;
use value::Value;

use crate::{At, Evaluator, Model};

/// Each gets the placeholder body, which asks for the native of its name.
const MODULES: [(&str, &str); 11] = [
    ("BagsExt", "FoldBag(o(_, _), a, b)"),
    ("Bitwise", "Not(a); shiftR(a, b); Xor(a, b, c, d)"),
    ("Combinatorics", "choose(a, b)"),
    ("CSV", "CSVRead(a, b, c); CSVRecords(a); CSVWrite(a, b, c)"),
    ("FiniteSetsExt", "FoldSet(o(_, _), a, b); kSubset(a, b); Quantify(a, o(_))"),
    ("Functions", "AntiFunction(a); IsInjective(a); FoldFunctionOnSet(o(_, _), a, b, c)"),
    ("Graphs", "SimplePath(a); AreConnectedIn(a, b, c); IsStronglyConnected(a)"),
    ("IOUtils", "atoi(a); IOEnv; IOExec(a)"),
    ("VectorClocks", "CausalOrder(a, c(_), n(_), d(_))"),
    ("Json", "ToJson(a); ndJsonDeserialize(a); JsonSerialize(a, b)"),
    (
        "SequencesExt",
        "FoldSeq(o(_, _), a, b); FoldLeft(o(_, _), a, b); FoldRight(o(_, _), a, b); SetToSeq(a); SetToSeqs(a); \
         IsPrefix(a, b); LongestCommonPrefix(a); SelectLastInSubSeq(a, b, c, o(_)); RemoveFirst(a, b); \
         ReplaceAllSubSeqs(a, b, c); AllSubSeqs(a)",
    ),
];

fn evaluator() -> impl Fn(&str) -> Result<Value> {
    let folder = tempfile::tempdir().unwrap();
    for (name, heads) in MODULES {
        let definitions: Vec<String> =
            heads.split("; ").map(|head| format!("{head} == CHOOSE native : FALSE")).collect();
        let text = format!("---- MODULE {name} ----\n{}\n====", definitions.join("\n"));
        std::fs::write(folder.path().join(format!("{name}.tla")), text).unwrap();
    }
    std::fs::write(folder.path().join("log.ndjson"), "{\"a\": [1, true]}\n\n\"b\"\n").unwrap();
    std::fs::write(folder.path().join("table.csv"), "1,x\r\n2,y\r\n").unwrap();
    let imports = MODULES.map(|(name, _)| name).join(", ");
    let text = format!("---- MODULE M ----\nEXTENDS Integers, TLC, {imports}\nPair(a, b) == <<a, b>>\n====");
    let spec = Loader::new(system::host(), Limits::DEFAULT)
        .load(SourceFile::new("M.tla", &text), &[folder.path().into()])
        .unwrap();
    let model = Model::new(spec, &[], Limits::DEFAULT).unwrap();
    move |text| {
        let text = text.replace("HERE", &folder.path().display().to_string().replace('\\', "/"));
        let formula = model.compile(&model.spec().expression(&SourceFile::new("test", &text).whole())?)?;
        Evaluator::new(&model).value(&formula, At::default())
    }
}

#[test]
fn natives_give_what_the_java_overrides_give() {
    let evaluate = evaluator();
    for (expression, expected) in [
        ("FoldSeq(Pair, 0, <<1, 2>>)", "<<2, <<1, 0>>>>"),
        ("FoldLeft(Pair, 0, <<1, 2>>)", "<<<<0, 1>>, 2>>"),
        ("FoldRight(Pair, <<1, 2>>, 0)", "<<1, <<2, 0>>>>"),
        ("FoldSet(Pair, 0, {2, 1})", "<<2, <<1, 0>>>>"),
        ("FoldBag(Pair, 0, 7 :> 2)", "<<<<0, 7>>, 7>>"),
        ("FoldFunctionOnSet(+, 0, <<1, 2, 4>>, {1, 3})", "5"),
        ("<<kSubset(2, 1..3), kSubset(0, {}), kSubset(4, 1..3)>>", "<<{{1, 2}, {1, 3}, {2, 3}}, {{}}, {}>>"),
        ("Quantify(1..9, LAMBDA n : n > 6)", "3"),
        ("<<SetToSeq({3, 1}), SetToSeqs({3, 1})>>", "<<<<1, 3>>, {<<1, 3>>, <<3, 1>>}>>"),
        ("<<AntiFunction(<<5, 3>>), IsInjective(<<1, 1>>)>>", "<<5 :> 1 @@ 3 :> 2, FALSE>>"),
        (r#"<<IsPrefix("ab", "abc"), IsPrefix(<<1, 2>>, <<1>>), IsPrefix(<<>>, <<>>)>>"#, "<<TRUE, FALSE, TRUE>>"),
        (
            r#"<<LongestCommonPrefix({<<1, 2>>, <<1, 3, 4>>}), LongestCommonPrefix({"abc", "ab"})>>"#,
            r#"<<<<1>>, "ab">>"#,
        ),
        ("SelectLastInSubSeq(<<1, 1, 1, 1>>, 2, 3, LAMBDA n : n = 1)", "3"),
        ("<<RemoveFirst(<<1, 2, 1>>, 1), AllSubSeqs(<<1, 1>>)>>", "<<<<2, 1>>, {<<>>, <<1>>, <<1, 1>>}>>"),
        ("ReplaceAllSubSeqs(<<0>>, <<1, 1>>, <<1, 1, 1, 2>>)", "<<0, 1, 2>>"),
        (r#"ReplaceAllSubSeqs("-", "", "ab")"#, r#""-a-b""#),
        ("<<Not(5), Not(0), shiftR(9, 2), Xor(6, 3, 0, 0), choose(5, 2)>>", "<<2, 0, 2, 5, 10>>"),
        ("SimplePath([node |-> 1..2, edge |-> {<<1, 2>>, <<2, 2>>}])", "{<<1>>, <<2>>, <<1, 2>>}"),
        ("AreConnectedIn(2, 1, [node |-> 1..2, edge |-> {<<1, 2>>}])", "FALSE"),
        ("IsStronglyConnected([node |-> 1..2, edge |-> {<<1, 2>>, <<2, 1>>}])", "TRUE"),
        (r#"<<atoi("-12"), IOEnv, ToJson([a |-> {2, 1}])>>"#, r#"<<-12, <<>>, "{\"a\":[1,2]}">>"#),
        (r#"ndJsonDeserialize("HERE/log.ndjson")"#, r#"<<[a |-> <<1, TRUE>>], "b">>"#),
        (r#"CSVRead(<<"n", "t">>, ",", "HERE/table.csv")[2]"#, r#"[n |-> "2", t |-> "y"]"#),
        (r#"<<CSVRecords("HERE/table.csv"), CSVRecords("HERE/absent.csv")>>"#, "<<2, 0>>"),
    ] {
        assert_eq!(evaluate(expression).unwrap(), evaluate(expected).unwrap(), "{expression}");
    }
}

#[test]
fn side_effects_and_bad_arguments_are_refused_by_name() {
    let evaluate = evaluator();
    for (expression, kind) in [
        (r#"IOExec(<<"true">>)"#, ErrorKind::Unsupported),
        (r#"JsonSerialize("HERE/out.json", <<>>)"#, ErrorKind::Unsupported),
        (r#"CSVWrite("", <<>>, "HERE/out.csv")"#, ErrorKind::Unsupported),
        ("choose(40, 20)", ErrorKind::BadInput),
        ("AntiFunction(<<1, 1>>)", ErrorKind::BadInput),
        (r#"atoi("x")"#, ErrorKind::BadInput),
    ] {
        let error = evaluate(expression).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.message().contains(expression.split('(').next().unwrap()), "{error}");
    }
    for too_large in ["SetToSeqs(1..30)", "kSubset(40, 1..80)", "AllSubSeqs([n \\in 1..70 |-> n])"] {
        assert_eq!(evaluate(too_large).unwrap_err().kind(), ErrorKind::NoVerdict);
    }
}

#[test]
fn a_log_is_sorted_by_its_clocks() {
    let sorted = |log: &str| {
        let entries = format!(r"[i \in DOMAIN {log} |-> [node |-> {log}[i][1], clock |-> {log}[i][2]]]");
        evaluator()(&format!("CausalOrder({entries}, LAMBDA e : e.clock, LAMBDA e : e.node, LAMBDA c : DOMAIN c)"))
    };
    let log = sorted("<< <<1, <<2, 2>> >>, <<2, <<1, 2>> >>, <<2, <<0, 1>> >>, <<1, <<1, 0>> >> >>").unwrap();
    let clocks = log.as_tuple().unwrap().iter().map(|entry| entry.field("clock").unwrap().to_string());
    assert_eq!(Vec::from_iter(clocks), ["<<1, 0>>", "<<0, 1>>", "<<1, 2>>", "<<2, 2>>"]);
    assert!(sorted("<< <<1, <<1, 1>> >> >>").unwrap_err().message().contains("cannot come before"));
}
