//! What one run of one measurement found.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Figures {
    /// Commands, events, rows or requests.
    pub count: u64,
    pub per_second: f64,
    pub p50_us: Option<f64>,
    pub p99_us: Option<f64>,
    /// The process's peak resident memory when the work ended, the load generator's included.
    pub memory_mib: f64,
    pub disk_bytes_per_event: Option<f64>,
    /// From a start after a crash until the view answers.
    pub restart_seconds: Option<f64>,
    /// Of one core.
    pub cpu_percent: Option<f64>,
}

impl Figures {
    /// `count` things were done since `began`.
    pub fn of(count: u64, began: Instant) -> Self {
        let per_second = count as f64 / began.elapsed().as_secs_f64();
        Self {
            count,
            per_second,
            memory_mib: peak_memory_mib().unwrap_or(f64::NAN),
            ..Self::default()
        }
    }

    /// The same work, which turned out to last until now.
    pub fn lasting_since(self, began: Instant) -> Self {
        let Self { per_second, memory_mib, .. } = Self::of(self.count, began);
        Self { per_second, memory_mib, ..self }
    }

    pub fn with_latencies(self, mut micros: Vec<u32>) -> Self {
        micros.sort_unstable();
        let percentile = |percent: usize| micros.get(micros.len() * percent / 100).copied();
        Self {
            p50_us: percentile(50).map(f64::from),
            p99_us: percentile(99).map(f64::from),
            ..self
        }
    }

    pub fn with_disk(self, folder: &Path, events: u64) -> Result<Self> {
        Ok(Self { disk_bytes_per_event: Some(bytes_in(folder)? as f64 / events as f64), ..self })
    }

    /// The median of each figure.
    pub fn median(runs: &[Self]) -> Self {
        let median = |figure: fn(&Self) -> Option<f64>| {
            let mut values: Vec<_> = runs.iter().filter_map(figure).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied()
        };
        Self {
            count: median(|run| Some(run.count as f64)).unwrap_or_default() as u64,
            per_second: median(|run| Some(run.per_second)).unwrap_or_default(),
            p50_us: median(|run| run.p50_us),
            p99_us: median(|run| run.p99_us),
            memory_mib: median(|run| Some(run.memory_mib)).unwrap_or_default(),
            disk_bytes_per_event: median(|run| run.disk_bytes_per_event),
            restart_seconds: median(|run| run.restart_seconds),
            cpu_percent: median(|run| run.cpu_percent),
        }
    }
}

fn peak_memory_mib() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

/// Forgets the peak so far, so that preparing a store does not count.
pub fn reset_peak_memory() -> Result<()> {
    Ok(std::fs::write("/proc/self/clear_refs", "5")?)
}

/// The processor time that the live threads of this process have used.
pub fn cpu_seconds() -> Result<f64> {
    let mut nanos = 0.0;
    for task in std::fs::read_dir("/proc/self/task")? {
        let statistics = std::fs::read_to_string(task?.path().join("schedstat"))?;
        nanos += statistics.split(' ').next().context("no schedstat")?.parse::<f64>()?;
    }
    Ok(nanos / 1e9)
}

/// The blocks in use, so that a sparse file counts for what it holds.
fn bytes_in(path: &Path) -> Result<u64> {
    match path.is_dir() {
        true => std::fs::read_dir(path)?.map(|entry| bytes_in(&entry?.path())).sum(),
        false => Ok(std::os::unix::fs::MetadataExt::blocks(&path.metadata()?) * 512),
    }
}
