//! Reads a scene file, and words its errors.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::Scene;
use crate::text::decode;

/// Reads the scene at `path`. Level files in it are relative to its folder.
pub fn read(path: &Path) -> Result<Scene> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    crate::output::protect_input(path)?;
    let source = path.display().to_string();
    let mut scene = parse(&decode(&bytes).context(source.clone())?, &source)?;
    if scene.name.is_empty() {
        scene.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    let surfaces = scene.level.iter_mut().chain(&mut scene.surfaces);
    for file in surfaces.filter_map(|surface| surface.file.as_mut()) {
        *file = path.parent().unwrap_or(Path::new("")).join(&file);
    }
    Ok(scene)
}

/// Parses scene text. `source` names it in errors.
pub fn parse(text: &str, source: &str) -> Result<Scene> {
    ensure!(!text.trim().is_empty(), "{source}: the file is empty");
    let scene: Scene = toml::from_str(text).map_err(|error| anyhow!("{source}{}", explain(text, &error)))?;
    Ok(Scene { source: source.to_owned(), ..scene })
}

/// `:line:column: cause`. The parser's own rendering quotes the whole line, which can hold a crowd.
fn explain(text: &str, error: &toml::de::Error) -> String {
    let cause = reword(error.message());
    let Some(before) = error.span().and_then(|span| text.get(..span.start)) else {
        return format!(": {cause}");
    };
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    let key = key_before(before).filter(|_| !cause.starts_with("unknown key"));
    format!(":{line}:{column}: {}{cause}", key.map(|key| format!("`{key}`: ")).unwrap_or_default())
}

/// The key whose value is being read at the end of `before`.
fn key_before(before: &str) -> Option<&str> {
    let (head, value) = before.rsplit_once('=')?;
    let is_in_list = value.matches('[').count() > value.matches(']').count();
    let key = head.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    (is_in_list || !value.contains('\n')).then_some(key)
}

/// Puts serde's messages in a scene author's words.
fn reword(message: &str) -> String {
    for (opening, what) in [("unknown field ", "key"), ("unknown variant ", "value")] {
        if let Some(rest) = message.strip_prefix(opening) {
            let mut quoted = rest.split('`').skip(1).step_by(2);
            let name = quoted.next().unwrap_or_default();
            return unknown(what, name, &quoted.collect::<Vec<_>>());
        }
    }
    [
        ("missing field", "missing key"),
        ("expected f32", "expected a number"),
        ("expected u8", "expected a whole number from 0 to 99"),
        ("expected u32", "expected a whole number, 0 or more"),
        ("expected u64", "expected a whole number, 0 or more"),
        ("expected usize", "expected a whole number, 0 or more"),
        ("map, expected a sequence", "a single table, expected a list of them, written [[name]]"),
        ("expected a sequence", "expected a list in [brackets]; a list of points is [[x, y, z]]"),
    ]
    .iter()
    .fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours))
}

/// Says that `name` is not among `known`, and suggests the nearest.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let likeness = |candidate: &str| strsim::jaro_winkler(&name.to_lowercase(), candidate);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.8 => {
            format!("unknown {what} `{name}`; did you mean `{nearest}`?")
        }
        Some(nearest) => {
            format!("unknown {what} `{name}`; the nearest is `{nearest}`, of {}", known.join(", "))
        }
        None => format!("unknown {what} `{name}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        parse(text, "a.toml").unwrap_err().to_string()
    }

    #[test]
    fn an_unknown_key_suggests_the_nearest() {
        assert_eq!(error("[agent]\nradus = 1"), "a.toml:2:1: unknown key `radus`; did you mean `radius`?");
        assert!(error("[[group]]\ncount = 1\nneighbors = 3").ends_with("did you mean `neighbours`?"));
        assert!(error("[[groups]]").ends_with("did you mean `group`?"));
    }

    #[test]
    fn a_bad_value_is_named_with_its_place() {
        assert_eq!(error("seed = 1\ndt = -1"), "a.toml:2:6: `dt`: must be a finite number above 0, not -1");
        assert!(error("[agent]\nspeed = nan").starts_with("a.toml:2:9: `speed`: must be a finite number"));
        assert!(error("[[group]]\nat = [\n[0, 0, 0],\n[1, 2]]").contains("`at`: a point is [x, y, z]"));
        assert!(error("[[exit]]\nmin = [1, 0, 0]\nmax = [0, 1, 1]").contains("lies above max"));
    }
}
