//! States worth going on from, after Go-Explore.
//!
//! Each *table* sorts states into *cells* by a projection, and keeps a short run to each cell. Walks start from cells
//! that have seldom been visited. A table that tells too many states apart is replaced, which bounds the memory.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::census::{Census, Fact};
use super::features::{Features, SHARED};
use super::manner::Manner;
use super::path::Path;
use super::projection::Projection;
use super::random::Random;
use super::swarm::Swarm;

/// Those with random projections. The fixed ones follow.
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
/// The share of the tables in which a run counts as longer for the parts that it has added to the state, and by how much.
const WEIGHING: f32 = 0.5;
const STEPS_PER_PART: f32 = 0.5;
/// The number of cells among which a start is chosen is doubled up to so many times.
const RIVAL_DOUBLINGS: usize = 7;
/// The share of the starts that are chosen for being near to breaking an invariant, and how much that counts.
const BY_DISTANCE: f32 = 0.3;
const DISTANCE_WEIGHT: f32 = 4.0;
const ACROSS_TABLES: f32 = 0.5;
/// A cell is common once it has had this share of the average visits in its table.
const COMMON: f32 = 0.15;
/// A new cell is a surprise in a table whose cells have had so many visits on average.
const SETTLED_VISITS: f32 = 30.0;

/// The end of a run, from which walks may go on.
#[derive(Clone)]
pub struct Entry {
    pub path: Path,
    /// That of the walk that came here.
    pub swarm: Arc<Swarm>,
    /// To breaking an invariant.
    pub distance: f32,
    /// How many more parts its state has than a start, such as messages that are still under way.
    pub added_parts: u16,
    pub rarest: Fact,
}

/// Of the cells that a state has entered, the most unusual.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    Common,
    Rare,
    Surprise,
}

struct Cell {
    entry: Entry,
    least_length: f32,
    visits: u32,
}

struct Table {
    projection: Projection,
    /// How many times as long as the shortest a run may be, and still replace the one in its cell.
    slack: f32,
    steps_per_part: f32,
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
        let mut projections: Vec<_> = (0..TABLES).map(|_| Projection::random(features, &odds, random)).collect();
        projections.extend(Projection::fixed(features));
        let mut tables: Vec<_> = projections.into_iter().map(|projection| Table::new(projection, random)).collect();
        tables[TABLES..].iter_mut().for_each(|table| table.steps_per_part = STEPS_PER_PART);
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
    pub fn file(&mut self, entry: &Entry, features: &Features, is_start: bool) -> Novelty {
        let mut novelty = Novelty::Common;
        for table in &mut self.tables {
            let changes = table.projection.features.iter().fold(0, |all, &feature| all | features.changes[feature]);
            if changes == 0 && !is_start {
                continue;
            }
            let length = entry.path.depth() as f32 + table.steps_per_part * f32::from(entry.added_parts);
            for key in table.projection.keys(features, if is_start { SHARED } else { changes }) {
                novelty = novelty.max(table.file(key, entry, length));
            }
        }
        novelty
    }

    /// Replaces the tables that are full, and now and then another. A fixed one is only emptied.
    pub fn renew(&mut self, features: &mut Features, random: &mut Random) {
        let (retired, mut has_changed) = (random.chance(TURNOVER).then(|| random.below(TABLES)), false);
        for (position, table) in self.tables.iter_mut().enumerate() {
            let is_full = table.cells.len() > self.most_cells;
            if is_full && position >= TABLES {
                *table = Table { steps_per_part: STEPS_PER_PART, ..Table::new(table.projection.clone(), random) };
            } else if is_full || retired == Some(position) {
                // A table with few cells speaks for its features, unless they never change.
                let factor = if is_full || table.cells.len() < 2 { AFTER_OVERFLOW } else { 2.0 };
                for &feature in &table.projection.features {
                    self.odds
                        .get_mut(feature)
                        .into_iter()
                        .for_each(|odds| *odds = (*odds * factor).clamp(LEAST_ODDS, 1.0));
                }
                (*table, has_changed) = (Table::new(Projection::random(features, &self.odds, random), random), true);
            }
        }
        if has_changed {
            features.keep_only(self.features());
        }
    }

    /// Of a few cells, that which is least visited and least deep.
    pub fn choose(&mut self, manner: &Manner, census: &Census, random: &mut Random) -> Option<&Entry> {
        let distance_weight = if random.chance(BY_DISTANCE) { DISTANCE_WEIGHT } else { 0.0 };
        let is_by_rarity = random.chance(manner.by_rarity);
        let among = if random.chance(manner.from_fixed_tables) { TABLES..self.tables.len() } else { 0..TABLES };
        let only = (!random.chance(ACROSS_TABLES)).then(|| random.below(among.len()));
        let rivals = 1 << (manner.rival_doublings + random.below(RIVAL_DOUBLINGS));
        let rival = |_| {
            let table = among.start + only.unwrap_or_else(|| random.below(among.len()));
            let cells = &self.tables[table].cells;
            let position = random.below(cells.len());
            let Cell { entry, visits, least_length } = cells.get(position)?;
            let commonness = (*visits as f32 + 4.0)
                * (least_length + manner.length_floor)
                * (cells.len() as f32 + manner.size_floor)
                * if is_by_rarity { census.commonness(entry.rarest) } else { 1.0 };
            Some(((commonness.ln() + distance_weight * entry.distance).to_bits(), table, position))
        };
        let (_, table, position) = (0..rivals).filter_map(rival).min()?;
        let cell = &mut self.tables[table].cells[position];
        cell.visits = cell.visits.saturating_add(manner.start_visits);
        Some(&cell.entry)
    }

    fn features(&self) -> impl Iterator<Item = usize> {
        self.tables.iter().flat_map(|table| table.projection.features.iter().copied())
    }
}

impl Table {
    fn new(projection: Projection, random: &mut Random) -> Self {
        let slack = if random.chance(KEEPING_RECENT) { 1.0 + random.fraction() * MOST_SLACK } else { 1.0 };
        let steps_per_part = if random.chance(WEIGHING) { STEPS_PER_PART } else { 0.0 };
        Self { projection, slack, steps_per_part, positions: FxHashMap::default(), cells: Vec::new(), visits: 0 }
    }

    fn file(&mut self, key: u64, entry: &Entry, length: f32) -> Novelty {
        let position = *self.positions.entry(key).or_insert(self.cells.len() as u32) as usize;
        self.visits += 1;
        let is_new = position == self.cells.len();
        if is_new {
            self.cells.push(Cell { entry: entry.clone(), least_length: length, visits: 0 });
        }
        let average = self.visits as f32 / self.cells.len() as f32;
        let cell = &mut self.cells[position];
        cell.visits = cell.visits.saturating_add(1);
        cell.least_length = cell.least_length.min(length);
        if !is_new && length <= cell.least_length * self.slack {
            cell.entry = entry.clone();
        }
        match is_new && average > SETTLED_VISITS {
            true => Novelty::Surprise,
            false if (cell.visits as f32) < COMMON * average => Novelty::Rare,
            false => Novelty::Common,
        }
    }
}
