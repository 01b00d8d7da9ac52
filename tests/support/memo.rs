//! A search that evaluates everything twice, with the memo and specialised formulas, and with neither.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base::{Limits, SourceFile};
use eval::{At, Evaluator, Formula, Model};
use indexmap::IndexSet;
use tla::{Config, Loader, Word};
use value::State;

/// Compares the successors, invariants and constraints in the first `most` states, and says how many there were.
pub fn compare_with_and_without(spec: &Path, config: &Path, libraries: &[PathBuf], most: usize) -> usize {
    let thread = std::thread::Builder::new().stack_size(Limits::DEFAULT.stack_bytes());
    let search = || search(spec, config, libraries, most).unwrap_or_else(|error| panic!("{}", error.render()));
    std::thread::scope(|scope| thread.spawn_scoped(scope, search).unwrap().join().unwrap())
}

fn search(spec: &Path, config: &Path, libraries: &[PathBuf], most: usize) -> base::Result<usize> {
    let (host, limits) = (system::host(), Limits::DEFAULT);
    let read = |path| SourceFile::read(&*host, path, &limits);
    let folders = [&[base::folder_of(spec).to_owned()], libraries].concat();
    let (loaded, config) =
        (Loader::new(host.clone(), limits).load(read(spec)?, &folders)?, Config::parse(&read(config)?, &limits)?);
    let model = Model::new(loaded.clone(), &config.bindings, limits)?;
    let compile = |text: &str| model.compile(&loaded.expression(&SourceFile::new("formula", text).whole())?);
    let all = |words: &[Word]| words.iter().map(|word| compile(&word.name)).collect::<base::Result<Vec<Formula>>>();
    let (init, next) = match (&config.specification, &config.init, &config.next) {
        (_, Some(init), Some(next)) => (compile(&init.name)?, compile(&next.name)?),
        (specification, ..) => {
            let parts =
                loaded.temporal_parts(&loaded.expression(&specification.as_ref().unwrap().span)?, &config.bindings)?;
            let initial = Vec::from_iter(parts.initial.iter().map(|part| format!("(\n{}\n)", part.text)));
            (compile(&initial.join(r" /\ "))?, compile(&parts.steps[0].action)?)
        }
    };
    let (invariants, constraints) = (all(&config.invariants)?, all(&config.constraints)?);

    let [mut with, mut without] = [(); 2].map(|()| Evaluator::new(&model));
    with.specialise_at_once();
    without.turn_memo_off();
    let mut states = with.initial_states(&init)?;
    let (mut seen, mut compared) = (states.iter().cloned().collect::<HashSet<State>>(), 0);
    while let Some(state) = states.get(compared).filter(|_| compared < most).cloned() {
        let results = |evaluator: &mut Evaluator| -> base::Result<_> {
            let truths =
                constraints.iter().chain(&invariants).map(|formula| evaluator.truth(formula, At::state(&state)));
            let truths = truths.collect::<base::Result<Vec<bool>>>()?;
            let is_admitted = truths[..constraints.len()].iter().all(|&truth| truth);
            let mut listed = Vec::new();
            if is_admitted {
                evaluator.list_successors(&next, At::state(&state), usize::MAX, &mut listed)?;
            }
            // A list, since sets are equal in any order and the order must agree too.
            Ok((truths, Vec::from_iter(IndexSet::<State>::from_iter(listed))))
        };
        let remembered = results(&mut with)?;
        assert_eq!(remembered, results(&mut without)?, "in {state:?} of {}", spec.display());
        states.extend(remembered.1.into_iter().filter(|successor| seen.insert(successor.clone())));
        compared += 1;
    }
    Ok(compared)
}
