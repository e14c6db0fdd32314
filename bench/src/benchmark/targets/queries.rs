//! Targets about what a game asks of a crowd between steps.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use throng::{AgentLists, AgentQuery, Crowd, RenderFrame};

use super::Bound::AtMost;
use super::{Conditions, TargetRow};

const TICKS: usize = 40;

/// Each is timed once after a step, so it pays for building the index. The figure is the median of the ratios.
pub fn neighbours(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let (mut rows, mut lists, mut frame) =
        (Vec::new(), AgentLists::default(), RenderFrame::with_transforms());
    for name in ["plaza", "plaza-dense"] {
        let setup = conditions.built_in(name, 10_000)?;
        let mut simulation = conditions.warm(&setup)?;
        let mut row = |what, most, ask: &mut dyn FnMut(&Crowd)| {
            let mut ratios = Vec::new();
            for _ in 0..TICKS {
                let (step, started) = (simulation.advance()?, Instant::now());
                ask(&simulation.crowd);
                ratios.push(started.elapsed().as_secs_f64() / step.as_secs_f64());
            }
            ratios.sort_by(f64::total_cmp);
            rows.push(TargetRow::new(what, &setup, ratios[TICKS / 2], AtMost(most), None));
            anyhow::Ok(())
        };
        row("everyone asks for those within 5 m, in steps", 2.0, &mut |crowd| {
            for &position in crowd.positions() {
                black_box(crowd.agents_near(position, 5.0).fold(0, |sum, agent| sum ^ agent.id().to_bits()));
            }
        })?;
        row("the same in bulk, in steps", 0.5, &mut |crowd| {
            crowd.find_agents_for_all(&AgentQuery::within(5.0), &mut lists)
        })?;
        row("everyone's nearest in bulk, in steps", 2.0, &mut |crowd| {
            crowd.find_agents_for_all(&AgentQuery::nearest(1), &mut lists)
        })?;
        row("a frame with transforms, in steps", 0.5, &mut |crowd| _ = crowd.read_frame(0.5, &mut frame))?;
    }
    Ok(rows)
}
