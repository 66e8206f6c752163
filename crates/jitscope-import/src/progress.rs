use std::io::{self, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Input that is read faster than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// A bar on standard error, if that is a terminal.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
}

pub struct Watched<R>(R, Progress);

impl Progress {
    pub fn new<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Self {
        let size = |path: &PathBuf| {
            path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
        };
        let total: Option<u64> = files.map(size).sum();
        let template = if total.is_some() {
            "reading {wide_bar} {bytes}/{total_bytes}"
        } else {
            "reading {bytes}"
        };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("a valid template"))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, started: Instant::now() }
    }

    pub fn watch<R>(&self, reader: R) -> Watched<R> {
        Watched(reader, self.clone())
    }

    /// A reader on another thread may outlive the reading, so this cannot wait for the last drop.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Progress { bar, started } = &self.1;
        let count = self.0.read(buffer)?;
        if bar.is_hidden() && started.elapsed() > PATIENCE {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(count as u64);
        Ok(count)
    }
}
