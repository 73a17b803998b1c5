//! The server under test. It is a process of its own, so that its memory is its own.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tempfile::TempDir;

const MEMORY_SAMPLING: Duration = Duration::from_millis(10);

pub struct Server {
    pub address: String,
    process: Child,
    peak_memory: Arc<AtomicU64>,
    _data: TempDir,
}

impl Server {
    pub fn start(arguments: &[OsString]) -> Result<Self> {
        let data = tempfile::tempdir()?;
        let mut process = Command::new(std::env::current_exe()?)
            .args(["serve", "--host", "127.0.0.1", "--port", "0", "--data"])
            .arg(data.path())
            .args(arguments)
            .stdout(Stdio::piped())
            .spawn()?;
        let stdout = process.stdout.take().expect("stdout is piped");
        let peak_memory = Arc::default();
        let (pid, peak) = (Pid::from_u32(process.id()), Arc::downgrade(&peak_memory));
        std::thread::spawn(move || watch_memory(pid, &peak));
        let mut server = Self {
            address: String::new(),
            process,
            peak_memory,
            _data: data,
        };

        let mut line = String::new();
        BufReader::new(stdout).read_line(&mut line)?;
        let (_, link) = line
            .split_once("http://")
            .context("the server did not start")?;
        server.address = link.trim_end().trim_end_matches('/').into();
        Ok(server)
    }

    /// The most resident memory seen since it started, indexing included.
    pub fn peak_memory_bytes(&self) -> u64 {
        self.peak_memory.load(Ordering::Relaxed)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn watch_memory(pid: Pid, peak: &Weak<AtomicU64>) {
    let mut system = System::new();
    while let Some(peak) = peak.upgrade() {
        let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, memory_only);
        peak.fetch_max(
            system.process(pid).map_or(0, |process| process.memory()),
            Ordering::Relaxed,
        );
        std::thread::sleep(MEMORY_SAMPLING);
    }
}
