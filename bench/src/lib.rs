//! The throng command: scenes, pictures and benchmarks.
