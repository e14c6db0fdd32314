//! A scratch folder to run the command in.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use throng::Vec3;

pub const THRONG: &str = env!("CARGO_BIN_EXE_throng");

pub struct Folder(tempfile::TempDir);

/// A line of `--csv`.
pub struct Row {
    pub tick: u64,
    pub id: u32,
    pub position: Vec3,
    pub velocity: Vec3,
    pub status: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            std::fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        std::fs::read_dir(self.0.path()).unwrap().count()
    }

    /// `throng` with the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(THRONG);
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    pub fn succeed(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{line} --json"))).unwrap()
    }

    /// Checks the exit code, and that the message holds every one of `parts`.
    pub fn fail(&self, line: &str, code: i32, parts: &[&str]) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{line}: {message}");
        assert!(parts.iter().all(|part| message.contains(part)), "{line}: {message}");
    }

    pub fn table(&self, name: &str) -> Vec<HashMap<String, String>> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        assert_eq!(reader.headers().unwrap(), vec!["tick", "id", "x", "y", "z", "vx", "vy", "vz", "status"]);
        let rows = reader.deserialize::<(u64, u32, [f32; 3], [f32; 3], String)>().map(Result::unwrap);
        rows.map(|(tick, id, p, v, status)| Row { tick, id, position: p.into(), velocity: v.into(), status })
            .collect()
    }
}
