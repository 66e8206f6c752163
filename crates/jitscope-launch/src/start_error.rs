//! Why a command did not start, in a shell's words.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::{fmt, io};

const SCRIPTS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];

/// The command could not be started.
#[derive(Debug)]
pub struct StartError {
    program: OsString,
    cause: io::Error,
}

impl StartError {
    pub(crate) fn new(program: impl Into<OsString>, cause: io::Error) -> Self {
        Self { program: program.into(), cause }
    }

    /// The status with which a shell would exit.
    pub fn status(&self) -> ExitCode {
        ExitCode::from(if self.cause.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
    }
}

impl fmt::Display for StartError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause.kind() {
            io::ErrorKind::NotFound => {
                write!(out, "{}: command not found", self.program.display())?
            }
            _ => write!(out, "{}: {}", self.program.display(), self.cause)?,
        }
        let script = Path::new(&self.program);
        if script.extension().is_some_and(|it| SCRIPTS.iter().any(|known| it == *known))
            && script.is_file()
        {
            write!(out, ". To record this script: jitscope run -- node {}", script.display())?;
        }
        Ok(())
    }
}

impl std::error::Error for StartError {}
