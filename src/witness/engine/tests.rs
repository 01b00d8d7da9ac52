use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use ::search::{BreadthFirst, Check, Extent, Search, SearchResult, Simulation, Strategy, WorkerPool};
use base::{ErrorKind, Limits, Result, SourceFile};
use eval::{Evaluator, Model};
use tla::{Config, Loader};
use value::State;

use super::{Observer, SearchFormulas};

const SPEC: &str = r"---- MODULE M ----
EXTENDS Integers, FiniteSets, TLC
CONSTANT P
VARIABLES x, y
Init == x = 0 /\ y = 0
Grid == (x < 99 /\ x' = x + 1 /\ y' = y) \/ (y < 99 /\ y' = y + 1 /\ x' = x)
Endless == \E step \in 1..50 : x' = x + 1 /\ y' = (y * 50 + step) % 10000000
Dice == x < 5 /\ x' = x + 1 /\ y' = RandomElement(1..1000)
Faulty == x' = x + 1 /\ y' = <<1, 2>>[x']
Low == x + y < 5
Narrow == x < 3
Tall == y < 7
Upward == y' > y
KeepsY == [][y < 2 \/ y' = y]_<<x, y>>
Sum == x + y
NoEdges == x = {} /\ y = [p \in P |-> 0]
Join == \E p, q \in P : p # q /\ x' = x \cup {{p, q}} /\ y' = [n \in P |-> Cardinality({e \in x' : n \in e})]
Point == \E p, q \in P : x' = x \cup {<<p, q>>} /\ y' = y
Renamings == Permutations(P)
Rotation == LET a == CHOOSE p \in P : TRUE  b == CHOOSE p \in P \ {a} : TRUE  c == CHOOSE p \in P \ {a, b} : TRUE
            IN {a :> b @@ b :> c @@ c :> a}
====";

struct Fixture {
    model: Arc<Model>,
    formulas: SearchFormulas,
    search: Search,
}

fn prepare(config: &str) -> Fixture {
    let limits = Limits::DEFAULT;
    let text = format!("CONSTANT P = {{a, b, c}} {config}");
    let config = Config::parse(&SourceFile::new("M.cfg", &text), &limits).unwrap();
    let spec = Loader::new(system::host(), limits).load(SourceFile::new("M.tla", SPEC), &[]).unwrap();
    let model = Model::new(spec, &config.bindings, limits).unwrap();
    let (formulas, search) = SearchFormulas::configured(&model, &config).unwrap().unwrap();
    Fixture { model, formulas, search: Search { deadlock: config.check_deadlock == Some(true), ..search } }
}

impl Fixture {
    fn run_with(&self, strategy: &dyn Strategy, workers: usize, observer: &dyn Observer) -> Result<SearchResult> {
        let pool = WorkerPool::new(workers, Limits::DEFAULT.stack_bytes());
        self.formulas.search((&self.model, &mut Vec::new()), &self.search, strategy, &pool, observer)
    }

    fn run(&self) -> Result<SearchResult> {
        self.run_with(&BreadthFirst, 2, &())
    }
}

/// Also checks that the number of workers changes nothing.
fn search_by(strategy: &dyn Strategy, config: &str, adjust: impl Fn(&mut Search)) -> SearchResult {
    let mut fixture = prepare(config);
    adjust(&mut fixture.search);
    let [alone, together] = [1, 3].map(|workers| fixture.run_with(strategy, workers, &()).unwrap());
    assert_eq!(format!("{alone:?}"), format!("{together:?}"));
    alone
}

fn search(config: &str, adjust: impl Fn(&mut Search)) -> SearchResult {
    search_by(&BreadthFirst, config, adjust)
}

/// Each finding, with the number of steps to it.
fn findings(searched: &SearchResult) -> Vec<(Check, usize)> {
    searched.found.iter().map(|(check, trace)| (*check, trace.len() - 1)).collect()
}

#[test]
fn a_complete_search_counts_as_tlc_does() {
    let all = search("INIT Init NEXT Grid", |_| {});
    assert_eq!(
        (all.extent, all.progress.distinct, all.progress.generated, all.progress.depth),
        (Extent::Complete, 10_000, 19_801, 198)
    );
    let near = search("INIT Init NEXT Grid INVARIANT Low", |search| search.depth = Some(4));
    assert_eq!((near.extent, near.progress.distinct, near.found.len()), (Extent::Complete, 15, 0));
    assert_eq!(search("INIT Init NEXT Grid VIEW Sum", |_| {}).progress.distinct, 199);
    assert_eq!(search("INIT Init NEXT Endless", |search| search.depth = Some(2)).progress.distinct, 2551);
}

#[test]
fn a_state_outside_the_constraints_is_checked_but_not_counted() {
    assert_eq!(search("INIT Init NEXT Grid CONSTRAINT Narrow", |_| {}).progress.distinct, 300);
    assert_eq!(search("INIT Init NEXT Grid ACTION_CONSTRAINT Upward", |_| {}).progress.distinct, 100);
    let edge = search("INIT Init NEXT Grid CONSTRAINT Narrow INVARIANT Narrow", |_| {});
    assert_eq!(findings(&edge), [(Check::Invariant(0), 3)]);
    assert!(search("INIT Init NEXT Grid CONSTRAINT Low CHECK_DEADLOCK TRUE", |_| {}).found.is_empty());
}

#[test]
fn traces_are_shortest_and_the_search_goes_on_until_all_that_was_asked_for() {
    let config = "INIT Init NEXT Grid INVARIANT Tall Narrow PROPERTY KeepsY";
    let first = search(config, |_| {});
    assert_eq!(
        (first.extent, findings(&first)),
        (Extent::Stopped, vec![(Check::Invariant(1), 3), (Check::Property(0), 3)])
    );
    let states: Vec<String> = first.found[0].1.iter().map(|state| state.as_value().to_string()).collect();
    assert_eq!(states, ["<<0, 0>>", "<<1, 0>>", "<<2, 0>>", "<<3, 0>>"]);
    assert_eq!(
        findings(&search(config, |search| search.until = vec![Check::Invariant(0)]))[2],
        (Check::Invariant(0), 7)
    );
    let random = search("INIT Init NEXT Dice INVARIANT Narrow", |_| {});
    assert_eq!(findings(&random), [(Check::Invariant(0), 3)]);
}

#[test]
fn a_deadlock_is_found_on_the_last_level_too() {
    let stuck = |depth| findings(&search("INIT Init NEXT Dice CHECK_DEADLOCK TRUE", |search| search.depth = depth));
    assert_eq!(
        [stuck(None), stuck(Some(5)), stuck(Some(4))],
        [vec![(Check::Deadlock, 5)], vec![(Check::Deadlock, 5)], vec![]]
    );
}

#[test]
fn a_symmetry_counts_graphs_up_to_renaming() {
    let count = |config| search(config, |_| {}).progress.distinct;
    assert_eq!(count("CONSTANT P = {a, b, c, d, e} INIT NoEdges NEXT Join SYMMETRY Renamings"), 34);
    assert_eq!(count("INIT NoEdges NEXT Point SYMMETRY Renamings"), 104);
    assert_eq!(count("INIT NoEdges NEXT Point SYMMETRY Rotation"), (512 + 8 + 8) / 3);
    let wrong = prepare("INIT NoEdges NEXT Point SYMMETRY P");
    assert!(wrong.run().unwrap_err().message().contains("permutations of model values"));
}

#[test]
fn a_search_that_is_cut_short_is_never_complete() {
    let mut endless = prepare("INIT Init NEXT Endless");
    endless.search.budget = Some(Duration::from_millis(20));
    assert_eq!(endless.run().unwrap().extent, Extent::Budget);
    // The limit holds for initial states too, so those come from a model with room.
    let Fixture { model: roomy, search, .. } = prepare("INIT Init NEXT Endless");
    let limits = Limits { max_memory: 1, ..Limits::DEFAULT };
    let model = Model::new(roomy.spec().clone(), roomy.bindings(), limits).unwrap();
    let next = model.spec().expression(&SourceFile::new("next", "Endless").whole()).unwrap();
    let endless = Fixture { formulas: SearchFormulas::new(model.compile(&next).unwrap()), model, search };
    assert_eq!(endless.run().unwrap_err().kind(), ErrorKind::NoVerdict);
    assert_eq!(prepare("INIT Init NEXT Faulty").run().unwrap_err().kind(), ErrorKind::BadInput);
}

#[test]
fn one_seed_gives_one_set_of_walks() {
    let walk = |config, rng| search_by(&Simulation { traces: Some(30), rng }, config, |search| search.depth = Some(20));
    let clean = walk("INIT Init NEXT Grid", 1);
    assert_eq!((clean.extent, clean.progress.generated, clean.progress.depth), (Extent::Simulated, 30 * 21, 20));
    let trace = |rng| walk("INIT Init NEXT Grid INVARIANT Tall", rng).found.remove(0).1;
    assert_eq!(trace(1), trace(1));
    assert_ne!(trace(1), trace(2));
    assert_eq!(findings(&walk("INIT Init NEXT Dice CHECK_DEADLOCK TRUE", 1)), [(Check::Deadlock, 5)]);
}

#[test]
fn an_observer_sees_each_state_once_and_every_step() {
    #[derive(Default)]
    struct Counter([AtomicU64; 2]);
    impl Observer for Counter {
        fn state(&self, _: &mut Evaluator, _: &State) -> Result<()> {
            self.0[0].fetch_add(1, Relaxed);
            Ok(())
        }
        fn step(&self, _: &mut Evaluator, _: &State, _: &State) -> Result<()> {
            self.0[1].fetch_add(1, Relaxed);
            Ok(())
        }
    }
    let counter = Counter::default();
    prepare("INIT Init NEXT Grid").run_with(&BreadthFirst, 2, &counter).unwrap();
    assert_eq!(counter.0.map(AtomicU64::into_inner), [10_000, 19_800]);
}
