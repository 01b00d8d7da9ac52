use super::{At, Fixture};

const BASE: &str = "---- MODULE S ----\nOp == 1\nUse == Op\n====\n";

#[test]
fn overrides_reach_as_far_as_in_tlc() {
    for (cfg, wanted) in [
        ("", "<<1, 1, 1, 1>>"),
        ("CONSTANT Op <- New", "<<2, 2, 1, 2>>"),
        ("CONSTANT Op = 5", "<<5, 5, 1, 5>>"),
        ("CONSTANT Op <- New Op = 5", "<<2, 2, 1, 2>>"),
        ("CONSTANT Op <- [S]New", "<<2, 2, 2, 2>>"),
        ("CONSTANT O!Op <- New", "<<1, 1, 2, 1>>"),
        ("CONSTANT Op <- Wrap", "<<11, 11, 1, 11>>"),
    ] {
        let spec = Fixture::load(", S\nO == INSTANCE S\nNew == 2\nWrap == O!Op + 10", BASE, cfg).unwrap();
        spec.check(&format!("<<Op, Use, O!Op, O!Use>>  ~>  {wanted}"));
    }
}

#[test]
fn bindings() {
    let definitions =
        "CONSTANTS N, F(_), T(_), Missing\nDouble(n) == 2 * n\nSmall == 0..2\nNil == CHOOSE x : x \\notin Nat";
    Fixture::new(definitions, "CONSTANTS N = 1 N = 3 F <- Double T(1) = 7 Nat <- Small Nil = Nil Unknown = 1").check(
        "<<F(N), T(1), Nat, Nil>>  ~>  <<6, 7, {0, 1, 2}, Nil>>
         Missing  !>  the constant `Missing` has no value",
    );
    for (cfg, wanted) in [
        ("CONSTANT Unknown <- Small", "the spec has no `Unknown`"),
        ("CONSTANT N <- Double", "takes 0 arguments"),
        ("CONSTANT N <- Nil Nil <- Small", "is itself replaced"),
    ] {
        let error = Fixture::load(&format!("\n{definitions}"), "", cfg).err().expect(cfg);
        assert!(error.message().contains(wanted), "{error}");
    }
}

#[test]
fn assumptions() {
    let check =
        |cfg| Fixture::new("CONSTANT N\nASSUME N > 1", cfg).0.check_assumptions().map_err(|error| error.to_string());
    assert_eq!(check("CONSTANT N = 2"), Ok(()));
    assert_eq!(check("CONSTANT N = 1"), Err("M.tla:4: an assumption is false".into()));
    assert_eq!(check(""), Err("M.tla:3: the constant `N` has no value".into()));
}

#[test]
fn instances() {
    let others = r"---- MODULE Counter ----
EXTENDS Naturals
CONSTANTS Step, Scale(_)
VARIABLE n
Size == Scale(Step)
Tick == n' = n + Size
Idle == UNCHANGED n
====
---- MODULE Pair ----
CONSTANT K
VARIABLE n
Inner(j) == INSTANCE Counter WITH Step <- j, Scale <- LAMBDA v : v
Twice == <<Inner(K)!Size, K>>
====";
    let root = r"
VARIABLES a, b
Ten(v) == 10 * v
A == INSTANCE Counter WITH Step <- 1, Scale <- Ten, n <- a
B(k) == INSTANCE Counter WITH Step <- k, Scale <- Ten, n <- b
Sum == INSTANCE Counter WITH Step <- 3, Scale <- Ten, n <- a + b
P(k) == INSTANCE Pair WITH K <- k + 1, n <- a
Local(k) == LET plus(v) == v + k  L == INSTANCE Counter WITH Step <- k, Scale <- plus, n <- a IN L!Size";
    let spec = Fixture::load(root, others, "").unwrap();
    spec.check(
        "<<A!Size, B(2)!Size, P(4)!Twice, P(0)!Inner(9)!Size, Local(3), Local(4)>>  ~>  <<10, 20, <<5, 5>>, 9, 6, 8>>",
    );
    let step = spec.formula(r"A!Tick /\ (\E k \in 1..3 : B(k)!Tick \/ B(k)!Idle) /\ Sum!Tick");
    let successors = spec.evaluator().successors(&step, At::state(&spec.state("<<0, 0>>"))).unwrap();
    assert_eq!(successors, [spec.state("<<10, 20>>")]);
}

#[test]
fn a_plain_instance_shares_definitions_that_have_nothing_to_substitute() {
    let others = format!("{BASE}---- MODULE T ----\nEXTENDS S\nCONSTANT K\nOwn == K\nBoth == <<Op, Own>>\n====\n");
    let spec = Fixture::load("\nINSTANCE T WITH K <- 7\nNew == 2", &others, "CONSTANTS Op <- New Own <- New").unwrap();
    spec.check("<<Op, Own, Both>>  ~>  <<2, 2, <<2, 7>>>>");
}

#[test]
fn a_recursive_operator_may_take_an_operator() {
    let definitions = "RECURSIVE Times(_, _, _)\nTimes(F(_), n, v) == IF n = 0 THEN v ELSE Times(F, n - 1, F(v))";
    Fixture::new(definitions, "").check(
        "Times(LAMBDA v : 2 * v, 3, 1)  ~>  8
         LET RECURSIVE F(_, _)  F(Op(_, _), n) == IF n = 0 THEN 0 ELSE Op(n, F(Op, n - 1)) IN F(+, 4)  ~>  10",
    );
}
