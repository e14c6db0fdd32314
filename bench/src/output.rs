//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};

/// The shell's code for a process ended by Ctrl-C.
const INTERRUPTED: i32 = 130;

/// Every draft on disk. Drafts are made and renamed under this lock, so Ctrl-C never misses one.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    locked(&DRAFTS)
}

/// The files that this process reads, and those that it will replace, with links and dots resolved.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static TARGETS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn locked(paths: &'static Mutex<Vec<PathBuf>>) -> MutexGuard<'static, Vec<PathBuf>> {
    paths.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes it an error for any output, opened earlier or later, to replace this file.
pub fn protect_input(path: &Path) -> Result<()> {
    let Ok(file) = fs::canonicalize(path) else { return Ok(()) };
    if locked(&TARGETS).contains(&file) {
        bail!("{}: {IS_AN_INPUT}", cannot_write(path));
    }
    locked(&INPUTS).push(file);
    Ok(())
}

const IS_AN_INPUT: &str = "this command also reads it; give the output another name";

/// Makes Ctrl-C delete the unfinished outputs and end the process.
pub fn discard_on_interrupt() -> Result<()> {
    ctrlc::set_handler(|| {
        let drafts = drafts();
        for draft in drafts.iter() {
            let _ = fs::remove_file(draft);
        }
        let _ = writeln!(io::stderr(), "\nthrong: interrupted");
        std::process::exit(INTERRUPTED);
    })
    .context("cannot watch for Ctrl-C")
}

/// A file written under another name beside its place. Dropping it leaves any earlier file as it was.
pub struct OutputFile {
    name: PathBuf,
    writer: BufWriter<File>,
    /// Absent for a device or a pipe, which cannot be replaced and is written directly.
    draft: Option<Draft>,
}

struct Draft {
    path: PathBuf,
    /// Where the file belongs, with symbolic links followed.
    target: PathBuf,
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        drafts().retain(|path| *path != self.path);
        locked(&TARGETS).retain(|path| *path != self.target);
    }
}

impl OutputFile {
    /// Starts a file. Call it before the work, so that a bad path fails at once.
    pub fn create(path: &Path) -> Result<Self> {
        let (file, draft) = open(path).with_context(|| cannot_write(path))?;
        Ok(Self { name: path.to_owned(), writer: BufWriter::with_capacity(1 << 16, file), draft })
    }

    /// Has a library write the file by its path, naming the file if that fails.
    pub fn write_by_path<T>(&self, write: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let draft = self.draft.as_ref().context("it must be a regular file");
        draft.and_then(|draft| write(&draft.path)).with_context(|| cannot_write(&self.name))
    }

    /// Appends whatever `write` produces, naming the file if it fails.
    pub fn append(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
        write(&mut self.writer).with_context(|| cannot_write(&self.name))
    }

    /// Appends `bytes`.
    pub fn append_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.append(|writer| Ok(writer.write_all(bytes)?))
    }

    /// Puts the files in place. None replaces an earlier file until all are safely on disk.
    pub fn commit(files: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut files: Vec<Self> = files.into_iter().collect();
        for file in &mut files {
            file.flush().with_context(|| cannot_write(&file.name))?;
        }
        let _uninterrupted = drafts();
        for file in &files {
            if let Some(draft) = &file.draft {
                fs::rename(&draft.path, &draft.target).with_context(|| cannot_write(&file.name))?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        if self.draft.is_some() { self.writer.get_ref().sync_all() } else { Ok(()) }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn open(path: &Path) -> io::Result<(File, Option<Draft>)> {
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return Ok((File::create(path)?, None));
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(Path::new("."));
    // Reported here because a failure further down would name the draft, not the folder.
    let folder = &fs::canonicalize(folder)?;
    let target = folder.join(target.file_name().unwrap_or_default());
    if locked(&INPUTS).contains(&target) {
        return Err(io::Error::other(IS_AN_INPUT));
    }
    if locked(&TARGETS).contains(&target) {
        return Err(io::Error::other("it is given for two outputs"));
    }
    let mut drafts = drafts();
    let (file, path) = tempfile::Builder::new()
        .prefix(".throng-")
        .make_in(folder, |path| File::create_new(path))?
        .keep()
        .map_err(|failure| failure.error)?;
    drafts.push(path.clone());
    drop(drafts);
    locked(&TARGETS).push(target.clone());
    let draft = Draft { path, target };
    if let Some(earlier) = earlier {
        file.set_permissions(earlier.permissions())?;
    }
    Ok((file, Some(draft)))
}

/// Standard output was closed by its reader, as `head` does. It is no failure of ours.
#[derive(Debug)]
pub struct ReaderLeft;

impl std::fmt::Display for ReaderLeft {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("standard output was closed")
    }
}

impl std::error::Error for ReaderLeft {}

/// Writes results to standard output. Unlike `print!`, it returns failures instead of panicking.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ReaderLeft.into()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes a warning to standard error.
pub fn warn(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "warning: {text}");
}

/// Writes a remark to standard error.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "throng: {text}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_file_is_replaced_only_on_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("result.txt");
        fs::write(&path, "earlier").unwrap();

        let mut abandoned = OutputFile::create(&path).unwrap();
        abandoned.append_bytes(&[b'x'; 1 << 20]).unwrap();
        drop(abandoned);
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");

        let mut finished = OutputFile::create(&path).unwrap();
        finished.append_bytes(b"later").unwrap();
        OutputFile::commit([finished]).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "later");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
