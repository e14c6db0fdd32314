//! The options that choose threads and SIMD level.

use std::num::NonZeroUsize;

use clap::builder::PossibleValuesParser;
use throng::CrowdSettings;

#[derive(clap::Args)]
pub struct EngineArguments {
    /// Worker threads (default: every core for `run`, one for `bench`)
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// The SIMD level; one that this machine lacks is an error
    #[arg(long, default_value = "auto",
        value_parser = PossibleValuesParser::new(["auto", "scalar", "portable", "avx2", "avx512"]))]
    simd: String,
}

impl EngineArguments {
    pub fn settings(&self) -> anyhow::Result<CrowdSettings> {
        let mut settings = CrowdSettings::default();
        settings.threads = self.threads.map(NonZeroUsize::get);
        if self.simd != "auto" {
            settings.simd = Some(self.simd.parse()?);
        }
        throng::Crowd::without_mesh().configure(&settings)?;
        Ok(settings)
    }
}
