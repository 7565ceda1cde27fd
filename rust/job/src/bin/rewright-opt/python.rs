//! The `rewright` command that was installed with this program. It knows the right interpreter.

use rewright_attrs::Source;
use rewright_job::{Failure, Outcome};
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

pub struct Python {
    pub program: PathBuf,
    pub command: PathBuf,
}

impl Python {
    pub fn beside_this_program() -> Python {
        let program = std::env::current_exe().and_then(std::fs::canonicalize).unwrap_or_default();
        Python { command: program.with_file_name(format!("rewright{}", std::env::consts::EXE_SUFFIX)), program }
    }

    /// What one of the command's private requests prints, if it succeeds.
    pub fn ask(&self, request: &str) -> Option<Vec<u8>> {
        let done = Command::new(&self.command).arg(request).stdin(Stdio::null()).stderr(Stdio::null()).output().ok()?;
        done.status.success().then_some(done.stdout)
    }

    /// Has Python do the whole job. An `input` that was read already goes to it as standard input.
    pub fn take_over(&self, input: Option<&Source>) -> Outcome<ExitCode> {
        let mut command = Command::new(&self.command);
        command.arg(if input.is_some() { "_opt-from-stdin" } else { "_opt" }).args(std::env::args_os().skip(1));
        if let Some(input) = input {
            command.stdin(in_a_file(&input.text).map_err(|error| Failure::of_io("keep the input for Python", error))?);
        }
        become_(command)
            .map_err(|error| Failure::of_io(&format!("run '{}', which this job needs", self.command.display()), error))
    }
}

fn in_a_file(text: &[u8]) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text)?;
    file.rewind().map(|()| file)
}

#[cfg(unix)]
fn become_(mut command: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_(mut command: Command) -> io::Result<ExitCode> {
    Ok(command.status()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into())
}
