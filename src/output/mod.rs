//! Plans and verdicts as text: modules for plain TLC, reports and exported runs. Nothing here touches a file.

pub mod emit;
pub mod export;
pub mod report;
