//! What perf saw of one program, from its `fork` or `exec` to its end.

use std::sync::Arc;

use jitscope::event::CodeAddr;

/// One run of one program.
#[derive(Default)]
pub struct Process {
    /// Its id.
    pub pid: u32,
    /// What the kernel calls it.
    pub(crate) name: Arc<str>,
    /// In the order of their times.
    pub(crate) steps: Vec<Step>,
    /// The stacks of its samples, one after another.
    pub(crate) frames: Vec<CodeAddr>,
    pub(crate) mappings: Vec<Arc<Mapping>>,
    /// The jitdumps that it or its parents have mapped.
    pub(crate) dumps: Vec<Arc<str>>,
    pub(crate) lost: u64,
}

pub(crate) enum Step {
    /// An index into `mappings`.
    Mapped(usize),
    Named {
        thread: u32,
        name: Arc<str>,
    },
    /// Its stack is the next `depth` frames, of which the first is the running instruction.
    Sampled {
        thread: u32,
        nanos: u64,
        depth: u32,
    },
}

/// Executable memory.
pub(crate) struct Mapping {
    pub start: u64,
    pub end: u64,
    pub offset: u64,
    /// Generated code has none.
    pub file: Option<Box<str>>,
}

impl Process {
    pub(crate) fn new(pid: u32) -> Self {
        Self { pid, ..Self::default() }
    }

    pub(crate) fn forked(&self, pid: u32) -> Self {
        Self {
            name: self.name.clone(),
            steps: (0..self.mappings.len()).map(Step::Mapped).collect(),
            mappings: self.mappings.clone(),
            dumps: self.dumps.clone(),
            ..Self::new(pid)
        }
    }

    pub(crate) fn map(&mut self, start: u64, length: u64, offset: u64, path: &str) {
        let name = path.rsplit('/').next().unwrap_or(path);
        if name.starts_with("jit-") && name.ends_with(".dump") {
            if !self.dumps.iter().any(|known| **known == *path) {
                self.dumps.push(path.into());
            }
            return;
        }
        let has_no_file = [
            "//anon",
            "/memfd:",
            "/dev/zero",
            "/anon_hugepage",
            "/SYSV",
            "[anon",
            "[heap",
            "[stack",
        ];
        let file = (!has_no_file.iter().any(|it| path.starts_with(it))).then(|| path.into());
        self.steps.push(Step::Mapped(self.mappings.len()));
        self.mappings.push(Arc::new(Mapping {
            start,
            end: start.saturating_add(length),
            offset,
            file,
        }));
    }
}
