//! What a study directory holds, and how much.

pub(super) const MAX_SYSTEMS: usize = 1_000;
pub(super) const MAX_RUNS: usize = 100_000;

pub(super) const MANIFEST: &str = "manifest.toml";
pub(super) const LOCK: &str = ".study.lock";

pub(super) fn run_name(system: &str, seed: u64) -> String {
    format!("{system}/seed-{seed}")
}
