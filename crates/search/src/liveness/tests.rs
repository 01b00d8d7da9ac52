//! The search for paths against the exact truth of random formulas on all short lassos of random graphs.

use base::{Cancellation, Limits};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::components::is_satisfiable;
use super::{Formula, Graph, Labels, Path, satisfying_path};

const ATOMS: u32 = 3;

fn formula(numbers: &mut ChaCha8Rng, depth: u32) -> Formula {
    let atom = |numbers: &mut ChaCha8Rng| numbers.random_range(0..ATOMS) as usize;
    match if depth == 0 { 0 } else { numbers.random_range(0..8u32) } {
        0 => Formula::Literal(atom(numbers), numbers.random()),
        1 => Formula::And(vec![formula(numbers, depth - 1), formula(numbers, depth - 1)]),
        2 => Formula::Or(vec![formula(numbers, depth - 1), formula(numbers, depth - 1)]),
        3 | 4 => Formula::Always(Box::new(formula(numbers, depth - 1))),
        5 | 6 => Formula::Eventually(Box::new(formula(numbers, depth - 1))),
        _ => Formula::fair(numbers.random(), atom(numbers), atom(numbers)),
    }
}

fn graph(numbers: &mut ChaCha8Rng) -> Graph {
    let (mut graph, size) = (Graph::default(), numbers.random_range(1..5u32));
    graph.starts.push(0);
    for node in 0..size {
        let edge = |_| {
            let mut labels = Labels::default();
            (0..ATOMS).filter(|_| numbers.random()).for_each(|atom| labels.true_in_state(atom as usize));
            (numbers.random_range(0..size), labels.of_stuttering())
        };
        graph.connect(node, (0..2).map(edge)).unwrap();
    }
    graph
}

fn has_short_lasso(graph: &Graph, formula: &Formula, path: &mut Path) -> bool {
    let (length, last) = (path.edges.len(), path.node(path.edges.len()));
    let closes =
        |start: usize| path.node(start) == last && Path { loop_start: start, ..path.clone() }.allows(formula, graph);
    (0..length).any(closes)
        || length < 6
            && graph.edges(last).iter().any(|&edge| {
                path.edges.push(edge);
                let found = has_short_lasso(graph, formula, path);
                path.edges.pop();
                found
            })
}

#[test]
fn a_path_is_found_exactly_where_one_satisfies_the_formula() {
    let (mut numbers, cancellation) =
        (ChaCha8Rng::seed_from_u64(1), Cancellation::new(system::host(), &Limits::DEFAULT));
    let mut found = 0;
    for _ in 0..3000 {
        let (graph, written) = (graph(&mut numbers), Formula::And((0..2).map(|_| formula(&mut numbers, 4)).collect()));
        let simplified = written.negated().negated();
        let path = satisfying_path(&graph, &simplified, &cancellation).unwrap();
        assert_eq!(is_satisfiable(&graph, &simplified, &cancellation).unwrap(), path.is_some(), "{written:?}");
        match path {
            Some(path) => {
                assert_eq!(path.node(path.loop_start), path.node(path.edges.len()));
                assert!((0..path.edges.len()).all(|at| graph.edges(path.node(at)).contains(&path.edges[at])));
                assert!(path.allows(&written, &graph), "{written:?} on {path:?}");
                found += 1;
            }
            None => {
                let mut empty = Path { start: 0, edges: Vec::new(), loop_start: 0 };
                assert!(!has_short_lasso(&graph, &written, &mut empty), "{written:?}");
            }
        }
    }
    assert!((600..2400).contains(&found), "both answers are common, and {found} were paths");
}
