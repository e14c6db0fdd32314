//! The files that take rows from every seed.

use std::path::PathBuf;

use anyhow::Result;

use crate::output::OutputFile;
use crate::scene::Positive;
use crate::simulation::Simulation;
use crate::study;

#[derive(clap::Args)]
#[command(next_help_heading = "Output files")]
pub struct TableArguments {
    /// A CSV of when each agent appeared, set off, arrived and left, and by which exit
    #[arg(long, value_name = "FILE")]
    pub times: Option<PathBuf>,
    /// A CSV of the count and the flow at each exit over time
    #[arg(long, value_name = "FILE")]
    pub flows: Option<PathBuf>,
    /// The seconds that a row of --flows covers
    #[arg(long, value_name = "SECONDS", default_value = "5", requires = "flows")]
    flow_interval: Positive,
}

pub struct Tables {
    times: Option<OutputFile>,
    flows: Option<OutputFile>,
    interval: f32,
}

impl Tables {
    pub fn create(arguments: &TableArguments) -> Result<Self> {
        let open = |path: &Option<PathBuf>, header: &str| -> Result<_> {
            let mut file = path.as_deref().map(OutputFile::create).transpose()?;
            file.iter_mut().try_for_each(|file| file.append_bytes(header.as_bytes()))?;
            Ok(file)
        };
        Ok(Self {
            times: open(&arguments.times, study::TIMES_HEADER)?,
            flows: open(&arguments.flows, study::FLOWS_HEADER)?,
            interval: arguments.flow_interval.0,
        })
    }

    /// Takes in a run that has ended.
    pub fn add(&mut self, simulation: &Simulation) -> Result<()> {
        if let Some(times) = &mut self.times {
            times.append(|writer| study::write_times(simulation, writer))?;
        }
        if let Some(flows) = &mut self.flows {
            flows.append(|writer| study::write_flows(simulation, self.interval, writer))?;
        }
        Ok(())
    }

    pub fn into_files(self) -> impl Iterator<Item = OutputFile> {
        self.times.into_iter().chain(self.flows)
    }
}
