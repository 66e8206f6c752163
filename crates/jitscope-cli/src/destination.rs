//! Where an export or a page goes. A file is replaced only by a whole one.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use jitscope_import::Source;
use tempfile::TempPath;

pub struct Destination {
    path: PathBuf,
    writer: Box<dyn Write>,
    /// The draft, and the file that it will replace. A pipe or device is written directly.
    draft: Option<(TempPath, PathBuf)>,
    first_error: Option<String>,
}

impl Destination {
    pub fn fill<T>(
        path: &Path,
        sources: &[Source],
        write: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let mut destination = Self::create(path, sources)?;
        let mut out = BufWriter::with_capacity(1 << 16, &mut destination);
        let written = write(&mut out).and_then(|result| Ok(out.flush().map(|()| result)?));
        drop(out);
        // A format passes a failed write on without naming the file.
        if let Some(problem) = destination.first_error.take() {
            bail!(problem);
        }
        written.and_then(|result| destination.keep().map(|()| result))
    }

    fn create(path: &Path, sources: &[Source]) -> Result<Self> {
        if path == Path::new("-") {
            ensure!(!io::stdout().is_terminal(), "this output is not for a terminal: name a file");
            let writer = Box::new(io::stdout());
            return Ok(Self {
                path: "standard output".into(),
                writer,
                draft: None,
                first_error: None,
            });
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_target = |input: &PathBuf| input.canonicalize().is_ok_and(|input| input == target);
        ensure!(
            !sources.iter().flat_map(Source::files).any(is_target),
            "{} is an input, and would be overwritten",
            path.display()
        );
        let (file, draft) = open(&target).map_err(|error| anyhow!(cannot_write(path, &error)))?;
        let draft = draft.map(|draft| (draft, target));
        Ok(Self { path: path.to_owned(), writer: Box::new(file), draft, first_error: None })
    }

    fn keep(self) -> Result<()> {
        let Some((draft, target)) = self.draft else { return Ok(()) };
        draft.persist(target).map_err(|failure| anyhow!(cannot_write(&self.path, &failure.error)))
    }

    fn remember<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| {
            if error.kind() != io::ErrorKind::Interrupted {
                self.first_error.get_or_insert_with(|| cannot_write(&self.path, error));
            }
        })
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.writer.write(bytes);
        self.remember(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.writer.flush();
        self.remember(result)
    }
}

fn open(target: &Path) -> io::Result<(File, Option<TempPath>)> {
    if fs::metadata(target).is_ok_and(|existing| !existing.is_file()) {
        return Ok((File::create(target)?, None));
    }
    let folder = target.parent().unwrap_or(target);
    // Unlike a temporary file, the draft gets the usual permissions.
    let draft =
        tempfile::Builder::new().prefix(".jitscope-").make_in(folder, |it| File::create_new(it));
    draft.map(|draft| draft.into_parts()).map(|(file, path)| (file, Some(path)))
}

fn cannot_write(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}
