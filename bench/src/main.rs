//! The `throng` command.

use std::process::ExitCode;

use clap::Parser;
use throng_bench::commands::Command;
use throng_bench::output::{self, ReaderLeft};

fn main() -> ExitCode {
    let command = Command::parse();
    match output::discard_on_interrupt().and_then(|()| command.execute()) {
        Err(error) if !error.is::<ReaderLeft>() => {
            output::remark(&format!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
