//! Where output goes: stdout, or a file that appears whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::exit::usage;
use super::interrupt;
use super::screen::Page;

pub struct Destination {
    out: BufWriter<Box<dyn Write + Send>>,
    /// The temporary file, and the name that it gets in the end.
    pending: Option<(TempPath, PathBuf)>,
    is_stdout: bool,
}

/// Whether a file starts like a store, or like a log or its tail, however that was saved.
fn is_store_or_log(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut head)?;
    let file = File::open(path)?;
    let unpacked: Box<dyn Read> = match head[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(file)),
        // Nothing that we write is zstd.
        [0x28, 0xb5, 0x2f, 0xfd] => return Ok(true),
        _ => Box::new(file),
    };
    let text = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked);
    head.clear();
    // What came before a fault still tells.
    text.take(4096).read_to_end(&mut head).ok();
    let records = ["v8-version,", "shared-library,", "code-creation,", "tick,0x"];
    let is_record = |line: &[u8]| records.iter().any(|start| line.starts_with(start.as_bytes()));
    Ok(head.starts_with(b"SQLite format 3") || head.split(|byte| *byte == b'\n').any(is_record))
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
            return Ok(Self::new(io::stdout(), None, true));
        };
        let failure = || format!("cannot write {}", path.display());
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self::new(File::create(path).with_context(failure)?, None, false));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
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
        Ok(Self::new(file, Some((temporary, target)), false))
    }

    fn new(out: impl Write + Send + 'static, pending: Option<(TempPath, PathBuf)>, is_stdout: bool) -> Self {
        Self { out: BufWriter::with_capacity(64 << 10, Box::new(out)), pending, is_stdout }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_stdout && io::stdout().is_terminal()
    }

    pub fn refuse_terminal(&self) -> Result<()> {
        if self.is_terminal() { Err(usage("this format is not for a terminal; name a file with -o")) } else { Ok(()) }
    }

    pub fn write_page(mut self, page: &Page) -> Result<()> {
        match self.is_stdout {
            true => anstream::stdout().write_all(page.text.as_bytes())?,
            false => write!(self, "{}", anstream::adapter::strip_str(&page.text))?,
        }
        self.commit()
    }

    pub fn commit(mut self) -> Result<()> {
        self.out.flush().context("cannot write the output")?;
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
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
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
