//! The promises of the README, checked on every tick of seeded runs that mix everything.
//!
//! `THRONG_SEEDS=17..18` runs other seeds, and `--nocapture` shows what the runs came to.

mod mix;
mod referee;
mod run;
mod sites;

use std::ops::Range;

use rayon::prelude::*;

use mix::Mix;
use run::Outcome;
use sites::Site;

fn chosen(seeds: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("THRONG_SEEDS") else { return seeds };
    let (first, end) = text.split_once("..").expect("THRONG_SEEDS is a range, such as 17..18");
    first.parse().unwrap()..end.parse().unwrap()
}

#[track_caller]
fn sweep(seeds: Range<u64>, set_up: impl Fn(u64) -> (Mix, Site) + Sync) {
    let play = |seed| {
        let (mix, site) = set_up(seed);
        run::play(&mix, site).map_err(|breach| format!("{breach}\n    in {mix:?}"))
    };
    let results: Vec<_> = chosen(seeds).into_par_iter().map(play).collect();
    println!("{:#?}", results.iter().flatten().fold(Outcome::default(), Outcome::and));
    let breaches: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    assert!(breaches.is_empty(), "{} of {} runs:\n{}", breaches.len(), results.len(), breaches.join("\n"));
}

fn generated(seed: u64) -> (Mix, Site) {
    let mix = Mix::draw(seed, &[0.0125, 0.05, 0.3, 0.3, 0.5, 2.5]);
    let site = if seed.is_multiple_of(2) { sites::rooms(&mix) } else { sites::storeys(&mix) };
    (mix, site)
}

#[test]
fn the_promises_hold_in_a_few_mixed_runs() {
    sweep(0..24, generated);
}

#[test]
#[ignore = "long"]
fn the_promises_hold_in_many_mixed_runs() {
    sweep(24..500, generated);
}

mod real_data {
    use std::path::PathBuf;

    use throng::{Level, Vec3};

    use super::*;

    #[test]
    #[ignore = "needs the real data"]
    fn the_promises_hold_on_real_levels() {
        let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
        let data = std::env::var_os("THRONG_DATA").map_or_else(beside, PathBuf::from);
        let levels = ["dungeon.obj", "nav_test.obj", "undulating.obj", "zdm2.glb"]
            .map(|file| Level::load(data.join("levels").join(file)).unwrap());
        sweep(0..60, |seed| {
            let mix = Mix { origin: Vec3::ZERO, ..Mix::draw(seed, &[0.3, 0.5]) };
            let site = sites::modelled(&levels[seed as usize % levels.len()], &mix);
            (mix, site)
        });
    }
}
