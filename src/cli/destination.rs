//! Where output goes: stdout, or a file that appears whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;
use v8prof::Log;

use super::exit::usage;
use super::interrupt;
use super::screen::Page;

const SQLITE_MAGIC: &[u8] = b"SQLite format 3";
/// A file has no edge to fit.
const FILE_WIDTH: usize = 1000;

pub struct Destination {
    out: BufWriter<Box<dyn Write + Send>>,
    /// The temporary file, and the name that it gets in the end.
    pending: Option<(TempPath, PathBuf)>,
    /// As the user gave it; `None` for stdout.
    path: Option<PathBuf>,
}

fn is_store_or_log(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(path)?.take(SQLITE_MAGIC.len() as u64).read_to_end(&mut head)?;
    Ok(head == SQLITE_MAGIC || Log::is_log(File::open(path)?))
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Names for what the shell has opened already. That may be a regular file, which must not be replaced.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|start| path.starts_with(start))
}

/// Refuses to replace an input, or any store or log.
fn check_replaceable(path: &Path, inputs: &[&Path]) -> Result<()> {
    // A file that cannot be read is judged by its name alone.
    let is_precious = is_store_or_log(path).unwrap_or(false);
    let is_input = |input: &&Path| {
        input
            .canonicalize()
            .is_ok_and(|input| input == path || path.to_string_lossy() == format!("{}-journal", input.display()))
    };
    if is_precious || inputs.iter().any(is_input) {
        return Err(usage(format!(
            "will not overwrite {}: it is a store, a log or an input; choose another -o",
            path.display()
        )));
    }
    Ok(())
}

impl Destination {
    /// A new file gets the permissions of the first input, since it may hold that one's source text.
    pub fn open(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::new(io::stdout(), None, None));
        };
        let failure = || format!("cannot write {}", path.display());
        let existing = path.metadata().ok();
        if is_descriptor(path) || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self::new(File::options().append(true).open(path).with_context(failure)?, None, Some(path)));
        }
        let folder = folder_of(path);
        let in_folder = |_| Ok::<_, io::Error>(folder.canonicalize()?.join(path.file_name().unwrap_or_default()));
        let target = path.canonicalize().or_else(in_folder).with_context(failure)?;
        check_replaceable(&target, inputs)?;

        let mut builder = tempfile::Builder::new();
        let model = existing.or_else(|| inputs.first()?.metadata().ok());
        if let Some(permissions) = model.and_then(|model| no_wider_than([model])) {
            builder.permissions(permissions);
        }
        let (file, temporary) = builder
            .prefix(".v8prof-")
            .tempfile_in(target.parent().unwrap_or(folder))
            .with_context(failure)?
            .into_parts();
        Ok(Self::new(file, Some((temporary, target)), Some(path)))
    }

    fn new(out: impl Write + Send + 'static, pending: Option<(TempPath, PathBuf)>, path: Option<&Path>) -> Self {
        Self { out: BufWriter::with_capacity(64 << 10, Box::new(out)), pending, path: path.map(Into::into) }
    }

    pub fn is_terminal(&self) -> bool {
        self.path.is_none() && io::stdout().is_terminal()
    }

    pub fn refuse_terminal(&self) -> Result<()> {
        if self.is_terminal() { Err(usage("this format is not for a terminal; name a file with -o")) } else { Ok(()) }
    }

    /// An empty page that fits here.
    pub fn page(&self) -> Page {
        if self.path.is_some() { Page { text: String::new(), width: FILE_WIDTH } } else { Page::new() }
    }

    fn explain(&self, cause: io::Error) -> io::Error {
        io::Error::new(
            cause.kind(),
            format!("cannot write {}: {cause}", self.path.as_deref().unwrap_or("stdout".as_ref()).display()),
        )
    }

    pub fn write_page(mut self, page: &Page) -> Result<()> {
        match self.path {
            None => anstream::stdout().write_all(page.text.as_bytes()).map_err(|cause| self.explain(cause))?,
            Some(_) => write!(self, "{}", anstream::adapter::strip_str(&page.text))?,
        }
        self.commit()
    }

    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        drop(self.out);
        let Some((temporary, target)) = self.pending else { return Ok(()) };
        temporary
            .persist(&target)
            .map_err(|failure| failure.error)
            .with_context(|| format!("cannot write {}", target.display()))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if interrupt::is_raised() {
            return Err(io::Error::other("interrupted"));
        }
        self.out.write(bytes).map_err(|cause| self.explain(cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|cause| self.explain(cause))
    }
}

/// Permissions that let the owner write, and nobody else do more than all of `files` allow.
#[cfg(unix)]
pub fn no_wider_than(files: impl IntoIterator<Item = std::fs::Metadata>) -> Option<std::fs::Permissions> {
    use std::os::unix::fs::PermissionsExt;
    let mode = |file: std::fs::Metadata| if file.is_file() { file.permissions().mode() } else { 0 };
    Some(PermissionsExt::from_mode(files.into_iter().map(mode).fold(0o666, |a, b| a & b) | 0o600))
}

/// Elsewhere a new file inherits its folder's access rules.
#[cfg(not(unix))]
pub fn no_wider_than(_: impl IntoIterator<Item = std::fs::Metadata>) -> Option<std::fs::Permissions> {
    None
}
