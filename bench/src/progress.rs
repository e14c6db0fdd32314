//! Progress bars on standard error. They draw on a terminal only.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar for `length` steps, which clears itself when dropped.
pub fn bar(label: &str, length: u64) -> ProgressBar {
    styled(ProgressBar::new(length), "{msg} [{bar:32}] {pos}/{len}, {eta} left", label)
}

/// A spinner for work of unknown length, which clears itself when dropped.
pub fn spinner(label: &str) -> ProgressBar {
    let spinner = styled(ProgressBar::new_spinner(), "{msg} {spinner} {elapsed}", label);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    spinner
}

fn styled(bar: ProgressBar, template: &str, label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style.progress_chars("=> "))
        .with_message(label.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
