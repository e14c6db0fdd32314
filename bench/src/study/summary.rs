//! The mean and spread of the results of several runs.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::table::{self, figure};

/// The keys of a report that are summed up, besides `exits`.
const KEYS: [&str; 8] = [
    "arrived",
    "remaining",
    "trips",
    "time_to_clear",
    "time_to_95_percent",
    "peak_density",
    "blocked",
    "overlap_worst",
];

#[derive(Serialize)]
struct Figures {
    mean: Option<f64>,
    /// Of a sample, so it takes two runs.
    sd: Option<f64>,
    min: Option<f64>,
    max: Option<f64>,
    /// Those that have a value. A run that never cleared has no time.
    runs: usize,
}

impl Figures {
    fn of<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        let values: Vec<f64> = values.filter_map(Value::as_f64).collect();
        let runs = values.len();
        let mean = (runs > 0).then(|| values.iter().sum::<f64>() / runs as f64);
        let squares = |mean: f64| values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        let sd = mean.filter(|_| runs > 1).map(|mean| (squares(mean) / (runs - 1) as f64).sqrt());
        let [min, max] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick));
        Self { mean, sd, min, max, runs }
    }
}

/// What `--seeds` reports.
pub struct Summary {
    results: Vec<(String, Figures)>,
    exits: Vec<(String, Figures)>,
}

impl Summary {
    /// From the reports of runs of one scene, as `--json` prints them.
    pub fn new(reports: &[Value]) -> Self {
        let first = reports.first().unwrap_or(&Value::Null);
        let results = KEYS.into_iter().filter(|key| first.get(key).is_some());
        let results =
            results.map(|key| (key.to_owned(), Figures::of(reports.iter().map(|report| &report[key]))));
        let exits = first["exits"].as_object().into_iter().flat_map(Map::keys);
        let exits = exits
            .map(|name| (name.clone(), Figures::of(reports.iter().map(|report| &report["exits"][name]))));
        Self { results: results.collect(), exits: exits.collect() }
    }

    /// An object with the reports' keys.
    pub fn json(&self) -> Value {
        let object = |rows: &[(String, Figures)]| {
            rows.iter().map(|(key, figures)| (key.clone(), json!(figures))).collect()
        };
        let mut summary: Map<String, Value> = object(&self.results);
        summary.insert("exits".into(), Value::Object(object(&self.exits)));
        summary.into()
    }

    /// A table.
    pub fn text(&self) -> String {
        let results = self.results.iter().map(|(key, figures)| (key.replace('_', " "), figures));
        let exits =
            self.exits.iter().map(|(name, figures)| (format!("exit {}", table::plain(name)), figures));
        let rows = results.chain(exits).map(|(name, Figures { mean, sd, min, max, runs })| {
            let figures = [mean, sd, min, max].map(|value| figure(*value, 2));
            [name].into_iter().chain(figures).chain([runs.to_string()]).collect()
        });
        table::render(&["result", "mean", "sd", "min", "max", "runs"], &rows.collect::<Vec<_>>(), 1)
    }
}
