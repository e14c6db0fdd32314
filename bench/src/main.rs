//! The `throng` command.

fn main() -> std::process::ExitCode {
    throng_bench::commands::main(std::env::args_os()).into()
}
