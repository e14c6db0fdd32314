//! The pedestrian preset in the runs of the Pedestrian Dynamics Data Archive of Forschungszentrum Jülich
//! (doi:10.34735/ped.da). Each person appears when and where their track starts, and makes for where it ends.

mod real_data {
    use std::collections::BTreeMap;
    use std::ops::Range;

    use throng::Vec3;

    use crate::real_data::data_file;
    use crate::support::Folder;

    /// For each person, seconds and places.
    type Tracks = BTreeMap<u32, Vec<(f32, Vec3)>>;

    fn measured(file: &str, frames_a_second: f32, metres: f32) -> Tracks {
        let (text, mut tracks) =
            (std::fs::read_to_string(data_file(&format!("pedestrians/{file}"))).unwrap(), Tracks::new());
        for line in text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty()) {
            let cells: Vec<f32> = line.split_whitespace().map(|cell| cell.parse().unwrap()).collect();
            let place = Vec3::new(cells[2], 0.0, cells[3]) * metres;
            tracks.entry(cells[0] as u32).or_default().push((cells[1] / frames_a_second, place));
        }
        tracks
    }

    /// `errand` is given the ends of a track, and returns a start and a goal. `exits` are TOML.
    fn simulated(
        people: &Tracks,
        level: &str,
        exits: &str,
        errand: impl Fn(Vec3, Vec3) -> [Vec3; 2],
    ) -> Tracks {
        let mut scene =
            format!("duration = 130\nlevel.wkt = '{level}'\nagent.preset = 'pedestrian'\nexit = [{exits}]\n");
        for track in people.values() {
            let [from, to] = errand(track[0].1, track[track.len() - 1].1);
            scene += &format!("[[group]]\nstart = {}\nat = [{from}]\nto = [{to}]\n", track[0].0);
        }
        let (folder, mut tracks) = (Folder::with(&[("a.toml", &scene)]), Tracks::new());
        folder.succeed("run a.toml --no-quality --csv a.csv --every 3");
        for row in folder.rows("a.csv") {
            tracks.entry(row.id).or_default().push((row.tick as f32 / 30.0, row.position));
        }
        tracks
    }

    /// People a second over the line where `axis` is 0, and the mean speed of those who are `inside`.
    fn flow_and_speed(
        tracks: &Tracks,
        seconds: &Range<f32>,
        axis: usize,
        inside: impl Fn(Vec3) -> bool,
    ) -> (f32, f32) {
        let crossing = |track: &Vec<(f32, Vec3)>| {
            track.iter().find(|at| at.1[axis] * track[0].1[axis] < 0.0).map(|at| at.0)
        };
        let crossed = tracks.values().filter_map(crossing).filter(|time| seconds.contains(time)).count();
        let mut speeds = Vec::new();
        for track in tracks.values().filter(|track| track.len() > 1) {
            // Over 0.6 s, which evens out the sway of the heads.
            let half = (0.3 / (track[1].0 - track[0].0)).round() as usize;
            let windows = track
                .windows(2 * half + 1)
                .filter(|all| seconds.contains(&all[half].0) && inside(all[half].1));
            speeds
                .extend(windows.map(|all| all[0].1.distance(all[2 * half].1) / (all[2 * half].0 - all[0].0)));
        }
        (crossed as f32 / (seconds.end - seconds.start), speeds.iter().sum::<f32>() / speeds.len() as f32)
    }

    fn compare(name: &str, [people, ours]: [(f32, f32); 2]) {
        println!(
            "{name}: flow {:.2} against {:.2}, speed {:.2} against {:.2}",
            ours.0, people.0, ours.1, people.1
        );
        assert!((ours.0 / people.0 - 1.0).abs() <= 0.15 && (ours.1 - people.1).abs() <= 0.15, "{name}");
    }

    #[test]
    #[ignore = "needs the real data"]
    fn one_way_corridors() {
        let runs = [
            ("050-180-180", 211, 800),
            ("100-180-180", 200, 790),
            ("145-180-180", 300, 1097),
            ("180-180-180", 400, 1284),
            ("180-180-120", 300, 1099),
            ("180-180-070", 500, 1399),
        ];
        for (name, first, last) in runs {
            let people = measured(&format!("unidirectional/uo-{name}.txt"), 16.0, 0.01);
            let half = name[8..].parse::<f32>().unwrap() / 200.0;
            let (a, b) = (0.9 - half, 0.9 + half);
            let level = format!(
                "POLYGON ((4.8 -6.5, 4.8 -4.2, {b} -4.2, {b} -4, 1.8 -4, 1.8 4, 2.8 4, 2.8 8.5, -1 8.5, -1 4, 0 4, 0 -4, \
                 {a} -4, {a} -4.2, -3 -4.2, -3 -6.5, 4.8 -6.5))"
            );
            let exit = "{ min = [-4, -1, -7], max = [5, 1, -5.7] }";
            let ours = simulated(&people, &level, exit, |from, to| [from, to.with_z(-6.2)]);
            let seconds = first as f32 / 16.0..last as f32 / 16.0;
            compare(
                name,
                [people, ours].map(|all| flow_and_speed(&all, &seconds, 2, |at| (-2.0..0.0).contains(&at.z))),
            );
        }
    }

    #[test]
    #[ignore = "needs the real data"]
    fn a_two_way_corridor() {
        let people = measured("bidirectional/bi_corr_400_b_03.txt", 25.0, 0.01);
        let level = "POLYGON ((-8 -1.5, -5 -1.5, -5 0, 5 0, 5 -1.5, 8 -1.5, 8 6.5, 5 6.5, 5 4.1, -5 4.1, -5 6.5, -8 6.5, -8 -1.5))";
        let exits = "{ min = [-9, -1, -7], max = [-6.2, 1, 9] }, { min = [5.7, -1, -7], max = [9, 1, 9] }";
        let errand = |from, to: Vec3| {
            [from, to.with_x(7.0 * to.x.signum())].map(|end| end.with_z(end.z.clamp(0.2, 3.9)))
        };
        let ours = simulated(&people, level, exits, errand);
        compare(
            "two-way",
            [people, ours].map(|all| flow_and_speed(&all, &(20.0..120.0), 0, |at| at.x.abs() < 2.0)),
        );
    }

    #[test]
    #[ignore = "needs the real data"]
    fn a_bottleneck() {
        let people = measured("bottleneck/040_c_56_h-.txt", 25.0, 1.0);
        let level = std::fs::read_to_string(data_file("pedestrians/bottleneck/geometry.wkt")).unwrap();
        let exit = "{ min = [-3, -1, -2], max = [3, 2, -1.4] }";
        let ours = simulated(&people, level.trim(), exit, |from, _| [from, Vec3::Z * -1.7]);
        let is_in_front = |at: Vec3| at.x.abs() < 1.0 && (0.5..2.5).contains(&at.z);
        compare("bottleneck", [people, ours].map(|all| flow_and_speed(&all, &(10.0..60.0), 2, is_in_front)));
    }
}
