//! Query files: tables, and scenarios, which are known by their first line.

#![no_main]

// The command keeps these two private.
#[path = "../../src/commands/paths/queries.rs"]
mod queries;
#[path = "../../src/text.rs"]
mod text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for query in queries::read(&throng_fuzz::file("a.csv", bytes), 1.0).unwrap_or_default() {
        assert!(query.start.is_finite() && query.goal.is_finite(), "{query:?}");
    }
});
