//! States worth going on from, after Go-Explore.
//!
//! Each *table* sorts states into *cells* by a projection, and keeps a short run to each cell. Walks start from cells
//! that have seldom been visited. A table that tells too many states apart is replaced, which bounds the memory.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::features::{Features, SHARED};
use super::path::Path;
use super::projection::Projection;
use super::random::Random;
use super::swarm::Swarm;

const TABLES: usize = 48;
const MOST_CELLS: usize = 4096;
/// The chance that a walk is preceded by the replacement of a table that is not full.
const TURNOVER: f32 = 0.003;
/// What remains of the odds of a feature after a table with it has overflowed.
const AFTER_OVERFLOW: f32 = 0.7;
const LEAST_ODDS: f32 = 0.05;
/// The share of the tables that keep a recent run to each cell, rather than the shortest.
const KEEPING_RECENT: f32 = 0.5;
const MOST_SLACK: f32 = 1.0;
/// A start is the best of up to 2 to this power cells.
const RIVAL_DOUBLINGS: usize = 7;
/// The share of the starts that are chosen for being near to breaking an invariant, and how much that counts.
const BY_DISTANCE: f32 = 0.3;
const DISTANCE_WEIGHT: f32 = 4.0;
const DEPTH_WEIGHT: f32 = 1.0;
const SIZE_WEIGHT: f32 = 1.0;
const ACROSS_TABLES: f32 = 0.5;
/// Starting a walk from a cell counts as so many visits.
const START_VISITS: u32 = 4;
/// A new cell is a surprise in a table whose cells have had so many visits on average.
const SETTLED_VISITS: u64 = 30;

/// The end of a run, from which walks may go on.
#[derive(Clone)]
pub struct Entry {
    pub path: Path,
    /// That of the walk that came here.
    pub swarm: Arc<Swarm>,
    /// To breaking an invariant.
    pub distance: f32,
}

struct Cell {
    entry: Entry,
    least_depth: u32,
    visits: u32,
}

struct Table {
    projection: Projection,
    /// How many times as long as the shortest a run may be, and still replace the one in its cell.
    slack: f32,
    positions: FxHashMap<u64, u32>,
    cells: Vec<Cell>,
    visits: u64,
}

pub struct Archive {
    tables: Vec<Table>,
    /// For each feature. Those that make too many cells are drawn less often.
    odds: Vec<f32>,
    /// In one table.
    most_cells: usize,
}

impl Archive {
    pub fn new(features: &mut Features, random: &mut Random) -> Self {
        let odds = vec![1.0; features.of_invariant(0)];
        let tables = (0..TABLES).map(|_| Table::new(features, &odds, random)).collect();
        let archive = Self { tables, odds, most_cells: MOST_CELLS };
        features.keep_only(archive.features());
        archive
    }

    pub fn cells(&self) -> usize {
        self.tables.iter().map(|table| table.cells.len()).sum()
    }

    pub fn halve(&mut self) {
        self.most_cells = (self.most_cells / 2).max(2);
    }

    /// `features` describe the entry's state. Unless it starts a walk, it counts only in the cells that it has entered.
    /// Gives whether it is a surprise.
    pub fn file(&mut self, entry: &Entry, features: &Features, is_start: bool) -> bool {
        let (depth, mut is_surprise) = (entry.path.depth() as u32, false);
        for table in &mut self.tables {
            let changes = table.projection.features.iter().fold(0, |all, &feature| all | features.changes[feature]);
            if changes == 0 && !is_start {
                continue;
            }
            for key in table.projection.keys(features, if is_start { SHARED } else { changes }) {
                let position = *table.positions.entry(key).or_insert(table.cells.len() as u32);
                table.visits += 1;
                let Some(cell) = table.cells.get_mut(position as usize) else {
                    table.cells.push(Cell { entry: entry.clone(), least_depth: depth, visits: 1 });
                    is_surprise |= table.visits > SETTLED_VISITS * table.cells.len() as u64;
                    continue;
                };
                cell.visits = cell.visits.saturating_add(1);
                cell.least_depth = cell.least_depth.min(depth);
                if depth as f32 <= cell.least_depth as f32 * table.slack {
                    cell.entry = entry.clone();
                }
            }
        }
        is_surprise
    }

    /// Replaces the tables that are full, and now and then another.
    pub fn renew(&mut self, features: &mut Features, random: &mut Random) {
        let (retired, mut has_changed) = (random.chance(TURNOVER).then(|| random.below(TABLES)), false);
        for (position, table) in self.tables.iter_mut().enumerate() {
            let is_full = table.cells.len() > self.most_cells;
            if is_full || retired == Some(position) {
                // A table with few cells speaks for its features, unless they never change.
                let factor = if is_full || table.cells.len() < 2 { AFTER_OVERFLOW } else { 2.0 };
                for &feature in &table.projection.features {
                    self.odds
                        .get_mut(feature)
                        .into_iter()
                        .for_each(|odds| *odds = (*odds * factor).clamp(LEAST_ODDS, 1.0));
                }
                (*table, has_changed) = (Table::new(features, &self.odds, random), true);
            }
        }
        if has_changed {
            features.keep_only(self.features());
        }
    }

    /// Of a few cells, that which is least visited and least deep.
    pub fn choose(&mut self, random: &mut Random) -> Option<&Entry> {
        let distance_weight = if random.chance(BY_DISTANCE) { DISTANCE_WEIGHT } else { 0.0 };
        let (only, rivals) =
            ((!random.chance(ACROSS_TABLES)).then(|| random.below(TABLES)), 1 << random.below(RIVAL_DOUBLINGS));
        let rival = |_| {
            let table = only.unwrap_or_else(|| random.below(TABLES));
            let cells = &self.tables[table].cells;
            let position = random.below(cells.len());
            let Cell { entry, visits, least_depth } = cells.get(position)?;
            let cost = (*visits as f32 + 4.0).ln()
                + DEPTH_WEIGHT * (*least_depth as f32 + 5.0).ln()
                + SIZE_WEIGHT * (cells.len() as f32).ln()
                + distance_weight * entry.distance;
            Some((cost.to_bits(), table, position))
        };
        let (_, table, position) = (0..rivals).filter_map(rival).min()?;
        let cell = &mut self.tables[table].cells[position];
        cell.visits = cell.visits.saturating_add(START_VISITS);
        Some(&cell.entry)
    }

    fn features(&self) -> impl Iterator<Item = usize> {
        self.tables.iter().flat_map(|table| table.projection.features.iter().copied())
    }
}

impl Table {
    fn new(features: &Features, odds: &[f32], random: &mut Random) -> Self {
        let slack = if random.chance(KEEPING_RECENT) { 1.0 + random.fraction() * MOST_SLACK } else { 1.0 };
        let projection = Projection::random(features, odds, random);
        Self { projection, slack, positions: FxHashMap::default(), cells: Vec::new(), visits: 0 }
    }
}
