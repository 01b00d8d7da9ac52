//! The flags that raise or lower the limits.

use base::Limits;

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// Largest script, module, cfg or trace
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::DEFAULT.max_file_bytes,
          value_parser = clap::value_parser!(u64).range(..=u64::from(u32::MAX)))]
    max_file_bytes: u64,
    /// Deepest nesting of brackets, blocks, expressions or values
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::DEFAULT.max_nesting)]
    max_nesting: usize,
    /// Longest chain of includes
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::DEFAULT.max_include_depth)]
    max_include_depth: usize,
    /// Most statements in a script once includes, macros and loops are unrolled
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::DEFAULT.max_steps)]
    max_steps: usize,
    /// Most states on all the runs of a script
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::DEFAULT.max_runs)]
    max_runs: usize,
    /// Largest set that is built in memory
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::DEFAULT.max_set_size)]
    max_set_size: usize,
    /// Deepest recursion of operators and functions
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::DEFAULT.max_recursion)]
    max_recursion: usize,
    /// Most memory for one engine, in MiB
    #[arg(long, global = true, value_name = "MIB", default_value_t = Limits::DEFAULT.max_memory)]
    max_memory: usize,
}

impl From<LimitOptions> for Limits {
    fn from(given: LimitOptions) -> Self {
        Self {
            max_file_bytes: given.max_file_bytes,
            max_nesting: given.max_nesting,
            max_include_depth: given.max_include_depth,
            max_steps: given.max_steps,
            max_runs: given.max_runs,
            max_set_size: given.max_set_size,
            max_recursion: given.max_recursion,
            max_memory: given.max_memory,
        }
    }
}
