//! The two kinds of walk. They get equal effort, since each finds bugs that the other is slow at.

/// How a walk chooses its start, and when it gives up.
pub struct Manner {
    /// The share of the walks that keep most preferences of the walk that found their first state.
    pub inheriting: f32,
    /// The share of the walks that refuse steps which undo a rare fact.
    pub cautious: f32,
    /// It ends after so many steps in a row into nothing but common cells.
    pub most_dull_steps: usize,
    /// It ends once so many more of its last steps have repeated an outline than have not.
    pub most_repeats: usize,
    /// Its start is the best of at least 2 to this power cells.
    pub rival_doublings: usize,
    /// The share of the starts that come from the fixed tables.
    pub from_fixed_tables: f32,
    /// The share of the starts that are chosen for having a rare fact.
    pub by_rarity: f32,
    /// These are added to a cell's length and to its table's size, so that small ones are favoured less.
    pub length_floor: f32,
    pub size_floor: f32,
    /// Starting from a cell counts as so many visits.
    pub start_visits: u32,
}

/// Goes far from a state that is somewhat unusual.
pub const WIDE: Manner = Manner {
    inheriting: 0.5,
    cautious: 0.0,
    most_dull_steps: usize::MAX,
    most_repeats: usize::MAX,
    rival_doublings: 0,
    from_fixed_tables: 0.0,
    by_rarity: 0.0,
    length_floor: 5.0,
    size_floor: 0.0,
    start_visits: 4,
};

/// Tries a few steps from one of the rarest states, which suits a protocol whose steps must come in one order.
pub const CLOSE: Manner = Manner {
    inheriting: 0.93,
    cautious: 0.7,
    most_dull_steps: 6,
    most_repeats: 2,
    rival_doublings: 3,
    from_fixed_tables: 0.6,
    by_rarity: 0.7,
    length_floor: 20.0,
    size_floor: 30.0,
    start_visits: 1,
};
