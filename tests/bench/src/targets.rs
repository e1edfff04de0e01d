//! What Bailiwick aims at. Each ratio is of two medians from the same run.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::figures::Figures;

#[derive(Clone, Copy)]
enum Figure {
    Rate,
    P50,
    P99,
    Disk,
    Memory,
    Restart,
}

use Figure::*;

/// A scenario, one of its figures, the measurement that it is divided by, and the bound. A rate
/// must reach its bound, and any other figure must stay within it.
const TARGETS: &[(&str, Figure, Option<&str>, f64)] = &[
    ("256-callers", Rate, Some("256-callers/sqlite"), 3.0),
    ("256-callers", Rate, Some("256-callers/umadb"), 5.0),
    ("256-callers", Rate, Some("256-callers/cqrs-es"), 30.0),
    ("256-callers", P99, Some("256-callers/sqlite"), 1.0),
    ("256-callers", Disk, Some("256-callers/sqlite"), 1.0),
    ("postgres", Rate, Some("256-callers/cqrs-es"), 10.0),
    ("postgres", Rate, Some("postgres/by-hand"), 0.7),
    ("keys-and-view", Rate, Some("256-callers/sqlite"), 2.0),
    ("one-aggregate", Rate, Some("one-aggregate/umadb"), 25.0),
    ("one-aggregate", Rate, Some("one-aggregate/sqlite"), 1.0),
    ("one-caller", Rate, Some("one-caller/append"), 0.8),
    ("batches", Rate, Some("batches/sqlite"), 8.0),
    ("http", Rate, Some("http/umadb-grpc"), 2.0),
    ("http-batches", Rate, Some("256-callers/sqlite"), 3.0),
    ("rebuild", Rate, Some("rebuild/umadb-read"), 2.0),
    ("view-reads", Rate, Some("view-reads/axum-constant"), 0.7),
    ("until-view", P50, Some("one-caller/bailiwick"), 2.0),
    ("until-workflow", P50, Some("one-caller/bailiwick"), 4.0),
    ("until-other-context", P50, Some("one-caller/bailiwick"), 8.0),
    ("import", Rate, Some("256-callers/sqlite"), 1.0),
    ("ten-times", Rate, Some("keys-and-view/bailiwick"), 0.7),
    ("ten-times", Memory, None, 512.0),
    ("ten-times", Restart, None, 2.0),
];

#[derive(Serialize)]
pub struct Verdict {
    pub scenario: &'static str,
    pub figure: &'static str,
    pub against: Option<&'static str>,
    pub value: f64,
    pub target: String,
    pub met: bool,
}

/// The targets whose measurements are all in `medians`.
pub fn judge(medians: &BTreeMap<&str, Figures>) -> Vec<Verdict> {
    let verdict = |&(scenario, figure, against, bound): &(_, Figure, Option<&'static str>, f64)| {
        let read = |name: &str| figure.of(medians.get(name)?).1;
        let value = read(&format!("{scenario}/bailiwick"))? / against.map_or(Some(1.0), read)?;
        let (target, met) = match figure {
            Rate => (format!("at least {bound}"), value >= bound),
            _ => (format!("at most {bound}"), value <= bound),
        };
        Some(Verdict {
            scenario,
            figure: figure.of(&Figures::default()).0,
            against,
            value,
            target,
            met,
        })
    };
    TARGETS.iter().filter_map(verdict).collect()
}

impl Figure {
    fn of(self, figures: &Figures) -> (&'static str, Option<f64>) {
        match self {
            Rate => ("rate", Some(figures.per_second)),
            P50 => ("p50", figures.p50_us),
            P99 => ("p99", figures.p99_us),
            Disk => ("disk", figures.disk_bytes_per_event),
            Memory => ("MiB", Some(figures.memory_mib)),
            Restart => ("restart, s", figures.restart_seconds),
        }
    }
}
