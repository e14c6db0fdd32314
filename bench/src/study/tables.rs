//! The CSV files of `--times` and `--flows`.

use std::io::Write;

use anyhow::Result;

use super::flows::departures;
use crate::simulation::Simulation;

/// The first line of `--times`.
pub const TIMES_HEADER: &str = "seed,id,group,speed,appeared,set_off,arrived,left,exit\n";
/// The first line of `--flows`.
pub const FLOWS_HEADER: &str = "seed,exit,from,to,count,flow,total\n";

/// A name that a spreadsheet will not take for a formula.
fn text(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    if is_formula { format!("'{name}") } else { name.to_owned() }
}

/// A row for each agent.
pub fn write_times(simulation: &Simulation, out: impl Write) -> Result<()> {
    let (setup, mut writer) = (simulation.setup(), csv::Writer::from_writer(out));
    for (id, agent) in setup.agents.iter().enumerate() {
        let journey = simulation.journey(id);
        let [appeared, set_off, arrived, left] =
            [journey.appeared, journey.set_off, journey.arrival, journey.left]
                .map(|tick| tick.map(|tick| format!("{:.3}", setup.seconds(tick))));
        let (group, exit) =
            (text(&setup.group_of(&agent).name), journey.exit.map(|exit| text(&setup.exits[exit].name)));
        writer.serialize((
            setup.scene.seed,
            id,
            group,
            agent.speed,
            appeared,
            set_off,
            arrived,
            left,
            exit,
        ))?;
    }
    Ok(writer.flush()?)
}

/// A row for each exit and each `interval` of seconds, which is rounded up to whole ticks. The last may be shorter.
pub fn write_flows(simulation: &Simulation, interval: f32, out: impl Write) -> Result<()> {
    let (setup, mut writer) = (simulation.setup(), csv::Writer::from_writer(out));
    let (stride, end) = (setup.scene.tick_at(interval).max(1), simulation.tick());
    for (exit, ticks) in setup.exits.iter().zip(departures(simulation)) {
        for from in (0..end.div_ceil(stride)).map(|index| index * stride) {
            let to = from.saturating_add(stride).min(end);
            let [before, total] = [from, to].map(|until| ticks.partition_point(|&tick| tick <= until));
            let flow = (total - before) as f64 / setup.seconds(to - from);
            let [from, to, flow] =
                [setup.seconds(from), setup.seconds(to), flow].map(|value| format!("{value:.3}"));
            writer.serialize((setup.scene.seed, text(&exit.name), from, to, total - before, flow, total))?;
        }
    }
    Ok(writer.flush()?)
}
