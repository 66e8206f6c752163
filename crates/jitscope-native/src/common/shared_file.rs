//! A file named after the process, which other engines in it may also append to, in a folder that
//! other users may write.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::Duration;

use super::process;

#[derive(Debug)]
pub(crate) struct SharedFile {
    file: File,
    path: PathBuf,
}

impl SharedFile {
    pub(crate) fn open(path: PathBuf) -> io::Result<Self> {
        let opened = OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            // Addresses would help another user to attack the process.
            .mode(0o600)
            // Without `O_NONBLOCK`, a planted pipe or device could hang the host.
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .open(&path);
        match opened.and_then(claim) {
            Ok(file) => Ok(Self { file, path }),
            Err(error) => Err(with_path(&path, error)),
        }
    }

    pub(crate) fn file(&self) -> &File {
        &self.file
    }

    /// Appends in one `write`, so that no other writer's bytes can land in the middle.
    #[inline]
    pub(crate) fn append(&self, bytes: &[u8]) -> io::Result<()> {
        loop {
            match (&self.file).write(bytes) {
                Ok(written) if written == bytes.len() => return Ok(()),
                Ok(written) => {
                    _ = self.take_back(written as u64);
                    return Err(self.explain(ErrorKind::StorageFull.into()));
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(self.explain(error)),
            }
        }
    }

    /// Adds the file's path to an error.
    pub(crate) fn explain(&self, error: io::Error) -> io::Error {
        with_path(&self.path, error)
    }

    /// Half a record would garble whatever is appended once there is room again.
    fn take_back(&self, written: u64) -> io::Result<()> {
        let end = (&self.file).stream_position()?;
        if self.file.metadata()?.len() == end {
            self.file.set_len(end.saturating_sub(written))?;
        }
        Ok(())
    }
}

pub(crate) fn with_path(path: &std::path::Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{path:?}: {error}"))
}

fn claim(file: File) -> io::Result<File> {
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.uid() != process::user() || metadata.nlink() != 1 {
        let reason = "not a plain file that belongs to this user and has no other name";
        return Err(io::Error::new(ErrorKind::PermissionDenied, reason));
    }
    if metadata.len() != 0 && predates_process(&metadata) {
        file.set_len(0)?;
    }
    Ok(file)
}

/// Process ids recur, above all in containers, and perf would believe the older entries.
fn predates_process(metadata: &Metadata) -> bool {
    const COARSEST_FILE_CLOCK: Duration = Duration::from_secs(2);
    let lead = || process::start_time()?.duration_since(metadata.modified().ok()?).ok();
    lead().is_some_and(|lead| lead > COARSEST_FILE_CLOCK)
}
