//! Real small file systems, and what a data folder holds.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::server::Running;
use super::{sketchless, succeed};

/// A mount namespace of a test's own. It needs no privileges, and its mounts end with it.
pub struct Mounts(Running);

impl Mounts {
    pub fn new() -> Self {
        let mut holder = Command::new("unshare");
        holder.args(["--map-root-user", "--mount"]);
        holder.args(["sh", "-c", "echo ready; exec cat"]);
        let mut holder = Running::spawn(holder.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let mut lines = BufReader::new(holder.0.stdout.take().unwrap()).lines();
        let is_ready = lines.next().is_some();
        assert!(is_ready, "this system lets no test make a mount namespace");
        Self(holder)
    }

    /// Runs `program` within it, in `folder`.
    pub fn command(&self, folder: &Path, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--user", "--mount", "--preserve-credentials", "--target"]);
        command.arg(self.0.0.id().to_string());
        command.args(["env", "--chdir"]).arg(folder).arg(program);
        command
    }

    pub fn sketchless(&self, folder: &Path, arguments: &str) -> Command {
        let mut command = self.command(folder, sketchless().get_program());
        command.args(arguments.split_whitespace());
        command
    }

    pub fn shell(&self, folder: &Path, script: &str) {
        succeed(self.command(folder, "sh").args(["-c", script]));
    }

    /// An absolute path as it is within the namespace.
    pub fn within(&self, path: &Path) -> PathBuf {
        format!("/proc/{}/root{}", self.0.0.id(), path.display()).into()
    }
}

/// Adds to `file` until its file system has not a byte left.
pub fn fill_up(file: &Path) {
    let file = fs::File::options().create(true).append(true).open(file);
    let mut file = file.unwrap();
    let error = std::iter::repeat_with(|| file.write_all(&[1; 4096])).find_map(Result::err);
    assert_eq!(error.unwrap().kind(), std::io::ErrorKind::StorageFull);
}

/// Whether any file below `folder` has a piece from the middle of `file`.
pub fn holds(folder: &Path, file: &[u8]) -> bool {
    // One of the two may lie across the end of a database's page.
    let pieces = [1500, 2500].map(|at| &file[at..at + 32]);
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| {
        let bytes = fs::read(entry.path()).unwrap_or_default();
        bytes.windows(32).any(|window| pieces.contains(&window)) || holds(&entry.path(), file)
    })
}
