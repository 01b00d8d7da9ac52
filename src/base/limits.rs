//! The stated limits. Each has a flag of the same name.

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Largest script, module, cfg or trace
    #[arg(long, global = true, value_name = "N", default_value_t = Self::DEFAULT.max_file_bytes,
          value_parser = clap::value_parser!(u64).range(..=u64::from(u32::MAX)))]
    pub max_file_bytes: u64,
    /// Deepest nesting of brackets, blocks, expressions or values
    #[arg(long, global = true, value_name = "N", default_value_t = Self::DEFAULT.max_nesting)]
    pub max_nesting: usize,
    /// Longest chain of includes
    #[arg(long, global = true, value_name = "N", default_value_t = Self::DEFAULT.max_include_depth)]
    pub max_include_depth: usize,
    /// Most statements in a script once includes, macros and loops are unrolled
    #[arg(long, global = true, value_name = "N", default_value_t = Self::DEFAULT.max_steps)]
    pub max_steps: usize,
    /// Most states on all the runs of a script
    #[arg(long, global = true, value_name = "N", default_value_t = Self::DEFAULT.max_runs)]
    pub max_runs: usize,
    /// Largest set that is built in memory
    #[arg(long, global = true, value_name = "N", default_value_t = Self::DEFAULT.max_set_size)]
    pub max_set_size: usize,
    /// Deepest recursion of operators and functions
    #[arg(long, global = true, value_name = "N", default_value_t = Self::DEFAULT.max_recursion)]
    pub max_recursion: usize,
    /// Most memory for one engine, in MiB
    #[arg(long, global = true, value_name = "MIB", default_value_t = Self::DEFAULT.max_memory)]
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
