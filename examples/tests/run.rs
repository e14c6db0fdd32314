//! Runs each example. They assert their own outcomes; this checks that they got to say so.

use std::process::Command;

macro_rules! examples {
    ($($name:ident prints $text:literal,)+) => {$(
        #[test]
        fn $name() {
            let output = Command::new(env!(concat!("CARGO_BIN_EXE_", stringify!($name)))).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            assert!(String::from_utf8_lossy(&output.stdout).contains($text));
        }
    )+};
}

examples! {
    first_crowd prints "10 agents arrived",
    yard prints "<polygon",
    host_physics prints "HostBody",
    avoidance_alone prints "they passed",
    links_and_doors prints "LinkEntered",
    strategy_game prints "the saved game went the same way",
    hecs_world prints "delivered at [8.0",
}
