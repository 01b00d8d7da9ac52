//! The stated limits. Each has a flag of the same name.

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_file_bytes: u64,
    pub max_nesting: usize,
    pub max_include_depth: usize,
    pub max_steps: usize,
    pub max_runs: usize,
    pub max_set_size: usize,
    pub max_recursion: usize,
    /// In MiB.
    pub max_memory: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        max_file_bytes: 32 << 20,
        max_nesting: 500,
        max_include_depth: 32,
        max_steps: 200_000,
        max_runs: 1_000_000,
        max_set_size: 1_000_000,
        max_recursion: 20_000,
        max_memory: 4096,
    };

    /// The stack that a thread needs to reach the nesting and recursion limits. Only what is used takes memory.
    pub fn stack_bytes(&self) -> usize {
        const PER_LEVEL: usize = if cfg!(debug_assertions) { 32 << 10 } else { 8 << 10 };
        self.max_recursion.saturating_add(self.max_nesting).saturating_mul(PER_LEVEL).clamp(16 << 20, 1 << 30)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
