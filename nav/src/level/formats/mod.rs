//! Level files.

#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "movingai")]
mod grid;
#[cfg(feature = "obj")]
mod obj;
#[cfg(any(feature = "movingai", feature = "wkt"))]
mod plan;
#[cfg(any(feature = "obj", feature = "gltf", feature = "movingai", feature = "wkt"))]
mod text;
#[cfg(feature = "wkt")]
mod wkt;

use std::path::Path;

use super::Level;
use crate::LevelError;

/// What is wrong with a file's contents, and where.
struct Fault {
    place: Option<String>,
    cause: String,
}

impl Fault {
    fn new(cause: impl ToString) -> Self {
        Self { place: None, cause: cause.to_string() }
    }

    #[cfg(any(feature = "obj", feature = "gltf", feature = "movingai", feature = "wkt"))]
    fn at(place: impl ToString, cause: impl ToString) -> Self {
        Self { place: Some(place.to_string()), cause: cause.to_string() }
    }

    fn into_error(self, path: Option<&Path>) -> LevelError {
        LevelError::Malformed { path: path.map(Path::to_owned), place: self.place, cause: self.cause }
    }
}

type Parser = fn(&[u8], &Path) -> Result<Level, Fault>;

#[cfg(any(feature = "obj", feature = "movingai", feature = "wkt"))]
fn only(source: super::NavMeshBuildSource) -> Level {
    Level { sources: vec![source], ..Level::default() }
}

fn parser(path: &Path) -> Result<Parser, String> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let missing =
        |feature| Err(format!("reading .{ending} files needs the `{feature}` feature of throng-nav"));
    #[allow(unreachable_patterns, reason = "a format's second arm is for builds without its feature")]
    match ending.as_str() {
        #[cfg(feature = "obj")]
        "obj" => Ok(|bytes, _| obj::parse(&text::decode(bytes)?).map(only)),
        #[cfg(feature = "gltf")]
        "gltf" | "glb" => Ok(gltf::parse),
        #[cfg(feature = "movingai")]
        "map" => Ok(|bytes, _| grid::parse(&text::decode(bytes)?)),
        #[cfg(feature = "wkt")]
        "wkt" => Ok(|bytes, _| wkt::parse(&text::decode(bytes)?).map(only)),
        "obj" => missing("obj"),
        "gltf" | "glb" => missing("gltf"),
        "map" => missing("movingai"),
        "wkt" => missing("wkt"),
        "navmesh" | "bin" => Err("this is a baked mesh, not level geometry".into()),
        _ => Err("unknown kind of level; the endings read are .obj, .gltf, .glb, .map and .wkt".into()),
    }
}

impl Level {
    /// Reads an `.obj`, `.gltf`, `.glb`, Moving AI `.map` or `.wkt` file, chosen by its ending. Each
    /// format needs its cargo feature. The sources of a glTF file are tagged with their node's index.
    ///
    /// # Errors
    /// If the file is missing, of another kind, malformed, empty or over the [`limits`](crate::limits).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LevelError> {
        let path = path.as_ref();
        let unreadable = |cause| LevelError::Io { path: path.to_owned(), cause };
        std::fs::metadata(path).map_err(unreadable)?;
        let parse =
            parser(path).map_err(|cause| LevelError::UnknownFormat { path: path.to_owned(), cause })?;
        let bytes = crate::envelope::read_file(path).map_err(unreadable)?;
        let level = if bytes.trim_ascii().is_empty() {
            Err(Fault::new("the file is empty"))
        } else if bytes.starts_with(b"version https://git-lfs") {
            Err(Fault::new("this is a Git LFS pointer, not the level; run `git lfs pull`"))
        } else {
            parse(&bytes, path)
        };
        let mut level = level.map_err(|fault| fault.into_error(Some(path)))?;
        level.files.insert(0, path.to_owned());
        level.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", path.display()));
        Ok(level)
    }

    /// A flat level from a WKT polygon, multipolygon or collection of them. Holes are walls, and
    /// its (x, y) is our (x, z), at y = 0.
    ///
    /// # Errors
    /// If the text is malformed or encloses no area.
    #[cfg(feature = "wkt")]
    pub fn from_wkt(text: &str) -> Result<Self, LevelError> {
        wkt::parse(&text::tidy(text.into())).map(only).map_err(|fault| fault.into_error(None))
    }

    /// A flat level from the text of a Moving AI `.map`. Column c, row r is the square with x in
    /// c..c+1 and z in r..r+1, at y = 0.
    ///
    /// # Errors
    /// If the text is malformed or has no free cell.
    #[cfg(feature = "movingai")]
    pub fn from_grid_map(text: &str) -> Result<Self, LevelError> {
        grid::parse(&text::tidy(text.into())).map_err(|fault| fault.into_error(None))
    }
}
