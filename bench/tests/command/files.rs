//! Outputs are whole or absent, whatever stops the run.
#![cfg(unix)]

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{Folder, THRONG};

#[test]
fn every_output_opens_as_its_format() {
    let folder = Folder::with(&[]);
    folder.succeed("run yard --ticks 5 --png a.png --gif a.gif --trace a.json");
    let picture = tiny_skia::Pixmap::load_png(folder.path("a.png")).unwrap();
    assert!(picture.pixels().iter().filter(|pixel| pixel.blue() > 200).count() > 1000, "no agents are drawn");
    let animation = gif::Decoder::new(std::fs::File::open(folder.path("a.gif")).unwrap()).unwrap();
    assert_eq!(animation.into_iter().map(Result::unwrap).count(), 6);
    let trace: serde_json::Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    assert_eq!(
        trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == "avoid").count(),
        5
    );
}

#[test]
fn a_full_disk_spoils_no_earlier_file() {
    let folder = Folder::with(&[("a.out", "earlier")]);
    let calls = ["csv", "png", "gif", "html", "trace", "save"]
        .map(|kind| format!("run yard --agents 40 --ticks 5 --{kind} a.out"));
    for call in calls {
        // A limit on file size fails a write just as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {call}");
        let output =
            Command::new("sh").args(["-c", &script, THRONG]).current_dir(folder.path("")).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{call}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write a.out"), "{call}");
        assert_eq!((folder.read("a.out").as_str(), folder.file_count()), ("earlier", 1), "{call}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_files_written() {
    let folder = Folder::with(&[]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("run yard --ticks 3 --csv a.csv").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert_eq!(folder.rows("a.csv").len(), 4 * 8);
}

#[test]
fn ctrl_c_spoils_no_earlier_file() {
    let folder = Folder::with(&[("a.csv", "earlier")]);
    let mut child = folder
        .command("run yard --ticks 999999999 --every 100 --csv a.csv")
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while folder.file_count() < 2 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!((folder.read("a.csv").as_str(), folder.file_count()), ("earlier", 1));
}
