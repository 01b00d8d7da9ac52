//! How the memory limit is divided among the stores.

use std::sync::Arc;

use base::{Disk, Host, Limits};

/// How many bytes a store may keep in memory, and where the rest goes.
#[derive(Clone)]
pub(crate) struct Share {
    pub bytes: usize,
    pub disk: Arc<dyn Disk>,
}

pub(crate) struct Shares {
    pub seen: Share,
    pub queue: Share,
    pub predecessors: Share,
}

impl Shares {
    /// The stores get 70% of the limit, and less once the process has taken 75% of it. So they give way to the
    /// evaluator and to other searches. Nothing if the host has no disk.
    pub fn measure(host: &dyn Host, limits: &Limits) -> Option<Self> {
        let (disk, limit) = (host.disk()?, limits.max_memory as f64 * f64::from(1 << 20));
        let left = 0.95 * limit - host.memory_used() as f64;
        let all = (3.5 * left).clamp(0.03 * limit, 0.7 * limit);
        let share = |part: f64| Share { bytes: (all * part) as usize, disk: disk.clone() };
        Some(Self { seen: share(0.7), queue: share(0.25), predecessors: share(0.05) })
    }
}
