//! Finds out before the program runs what would spoil its recording.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use v8prof::Store;

use crate::cli::destination::folder_of;

/// Refuses a store that the import could not use, and creates none.
pub fn check_store(db: &Path) -> Result<()> {
    let refuse = |cause: &dyn std::fmt::Display| {
        anyhow!("cannot write the store {}: {cause}; name another with --db", db.display())
    };
    let file = if db.try_exists().map_err(|cause| refuse(&cause))? {
        if Store::open(db)?.connection().is_readonly(v8prof::rusqlite::MAIN_DB)? {
            bail!(refuse(&"it is read-only"));
        }
        db.canonicalize().map_err(|cause| refuse(&cause))?
    } else if db.is_symlink() {
        bail!(refuse(&"it is a link to nothing"));
    } else if db.to_string_lossy().ends_with(std::path::is_separator) {
        bail!(refuse(&"it names a folder"));
    } else {
        db.into()
    };
    // A store that exists needs its folder too, for the journal.
    let folder = folder_of(&file);
    match tempfile::Builder::new().prefix(".v8prof-").tempfile_in(folder) {
        Ok(_) => Ok(()),
        Err(_) if !folder.is_dir() => Err(refuse(&format!("there is no folder {}", folder.display()))),
        Err(cause) => Err(refuse(&format!("no file can be created in {} ({})", folder.display(), cause.kind()))),
    }
}

/// Whether stdin is a pipe or a file, which the first repeat may use up.
#[cfg(unix)]
pub fn stdin_is_redirected() -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;
    let metadata = std::io::stdin().as_fd().try_clone_to_owned().and_then(|fd| std::fs::File::from(fd).metadata());
    metadata.is_ok_and(|metadata| metadata.is_file() || metadata.file_type().is_fifo())
}

#[cfg(not(unix))]
pub fn stdin_is_redirected() -> bool {
    false
}
