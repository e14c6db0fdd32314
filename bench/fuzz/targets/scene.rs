//! Scene files.

#![no_main]

use throng_bench::scene::Scene;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = throng_fuzz::file("a.toml", bytes);
    for scene in [None, Some(7)].into_iter().filter_map(|agents| Scene::open(&path, agents, None).ok()) {
        scene.agent_count();
        scene.tick_at(scene.duration.0);
    }
});
