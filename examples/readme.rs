//! Runs the README's code as a doctest.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
