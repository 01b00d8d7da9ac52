//! Lines whose order a log leaves open, because their timestamps are equal or their vector clocks are concurrent.

use std::collections::VecDeque;
use std::rc::Rc;

use base::{Cancellation, Result};

use super::line::Line;

/// Lines that come after all those of earlier groups, and before all those of later ones.
pub struct Group {
    /// Within a chain, the order is known.
    chains: Vec<Vec<Event>>,
    length: usize,
}

struct Event {
    line: Rc<Line>,
    /// Its position in the order that is tried first.
    rank: usize,
    /// How many lines of each chain come before it.
    after: Cut,
}

/// How many lines of each chain have been taken. A chain that is not listed has had none.
pub type Cut = Vec<u32>;

impl Group {
    pub fn single(line: Line) -> Self {
        Self { chains: vec![vec![Event { line: Rc::new(line), rank: 0, after: Cut::new() }]], length: 1 }
    }

    /// Lines with one timestamp, each with the number of its file. Those of one file keep their order.
    pub fn simultaneous(lines: Vec<(usize, Line)>) -> Self {
        let (mut chains, length) = (Vec::<Vec<Event>>::new(), lines.len());
        for (rank, (file, line)) in lines.into_iter().enumerate() {
            chains.resize_with(chains.len().max(file + 1), Vec::new);
            chains[file].push(Event { line: Rc::new(line), rank, after: Cut::new() });
        }
        Self { chains, length }
    }

    /// Each line has a vector clock, which may leave out zeros at its end. Equal clocks keep their order.
    pub fn causal(mut lines: Vec<(Vec<u64>, Line)>, cancellation: &Cancellation) -> Result<Self> {
        lines.sort_by_cached_key(|(clock, _)| clock.iter().copied().map(u128::from).sum::<u128>());
        let (clocks, lines): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
        let mut chains: Vec<Vec<Event>> = Vec::new();
        for (rank, line) in lines.into_iter().enumerate() {
            cancellation.poll_after(1 + chains.len() as u32)?;
            let is_earlier = |event: &Event| {
                let later = clocks[rank].iter().chain(std::iter::repeat(&0));
                clocks[event.rank].iter().zip(later).all(|(earlier, later)| earlier <= later)
            };
            let after: Cut = chains.iter().map(|chain| chain.partition_point(is_earlier) as u32).collect();
            let continued = chains.iter_mut().zip(&after).filter(|(chain, count)| chain.len() == **count as usize);
            let latest = continued.map(|(chain, _)| chain).max_by_key(|chain| chain.last().map(|last| last.rank));
            let event = Event { line: Rc::new(line), rank, after };
            match latest {
                Some(chain) => chain.push(event),
                None => chains.push(vec![event]),
            }
        }
        Ok(Self { chains, length: clocks.len() })
    }

    /// The lines that may come next, the likeliest first, each with the cut after it. The last cut is empty again.
    pub fn ready(&self, cut: &Cut) -> Vec<(Rc<Line>, Cut)> {
        let taken = |chain: usize| cut.get(chain).copied().unwrap_or(0);
        let heads = self.chains.iter().enumerate().filter_map(|(at, chain)| Some((at, chain.get(taken(at) as usize)?)));
        let is_ready = |event: &Event| event.after.iter().enumerate().all(|(chain, count)| taken(chain) >= *count);
        let mut ready: Vec<(usize, &Event)> = heads.filter(|(_, event)| is_ready(event)).collect();
        ready.sort_by_key(|(_, event)| event.rank);
        let is_last = cut.iter().sum::<u32>() as usize + 1 == self.length;
        let chains = if is_last { 0 } else { self.chains.len() };
        let later = |own: usize| (0..chains).map(|chain| taken(chain) + u32::from(chain == own)).collect();
        ready.into_iter().map(|(chain, event)| (event.line.clone(), later(chain))).collect()
    }
}

pub type Groups<'a> = Box<dyn Iterator<Item = Result<Group>> + 'a>;

/// The part of a log that a search may still come back to. A position is a number of lines taken.
pub struct Window<'a> {
    unread: Groups<'a>,
    /// Each with the position after it.
    groups: VecDeque<(usize, Group)>,
    end: usize,
}

impl<'a> Window<'a> {
    pub fn new(unread: Groups<'a>) -> Self {
        Self { unread, groups: VecDeque::new(), end: 0 }
    }

    /// The group of the next line. Nothing at the end of the log.
    pub fn group_at(&mut self, position: usize) -> Result<Option<&Group>> {
        while self.end <= position {
            let Some(group) = self.unread.next().transpose()? else { return Ok(None) };
            self.end += group.length;
            self.groups.push_back((self.end, group));
        }
        Ok(self.groups.get(self.groups.partition_point(|(end, _)| *end <= position)).map(|(_, group)| group))
    }

    pub fn forget_before(&mut self, position: usize) {
        while self.groups.front().is_some_and(|(end, _)| *end <= position) {
            self.groups.pop_front();
        }
    }
}
