//! The server under test. It is a process of its own, so that its memory is its own.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sketchless_service::DataFolder;
use sketchless_terminal::current_exe_command;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use ureq::Agent;

const SAMPLING: Duration = Duration::from_millis(20);
const TRAINING: &str = "api/v1/admin/galleries/default/training";

pub struct Server {
    pub address: String,
    /// The search key in the link that the server printed.
    pub key: String,
    pub memory: MemoryMonitor,
    process: Mutex<Child>,
    agent: Agent,
    authorization: String,
}

impl Server {
    pub fn start(arguments: &[OsString], data: &Path) -> Result<Self> {
        let mut serve = current_exe_command()?;
        serve.args(["serve", "--host", "127.0.0.1", "--port", "0"]);
        serve.args(["--log-level", "warn", "--data"]).arg(data);
        let admin_key = DataFolder::at(Some(data.into()))?.admin_key()?;
        let mut process = serve.args(arguments).stdout(Stdio::piped()).spawn()?;
        let stdout = process.stdout.take().expect("stdout is piped");
        let mut server = Self {
            address: String::new(),
            key: String::new(),
            memory: MemoryMonitor::of(process.id()),
            process: Mutex::new(process),
            agent: agent(),
            authorization: format!("Bearer {admin_key}"),
        };
        let mut line = String::new();
        BufReader::new(stdout).read_line(&mut line)?;
        let link = line
            .split_once("http://")
            .and_then(|(_, link)| link.trim_end().split_once("/?key="));
        let (address, key) = link.context("the server did not start")?;
        (server.address, server.key) = (address.into(), key.into());
        Ok(server)
    }

    pub fn kill(&self) {
        let mut process = self.process.lock().expect("no holder panics");
        let _ = process.kill();
        let _ = process.wait();
    }

    pub fn wait_until_ready(&self) -> Result<()> {
        let ask = || self.agent.get(self.url("readyz")).call();
        while !ask()
            .context("the server has stopped")?
            .status()
            .is_success()
        {
            std::thread::sleep(SAMPLING);
        }
        Ok(())
    }

    pub fn photos(&self) -> Result<usize> {
        let count = self.get("api/v1/gallery")?["photos"].take();
        Ok(serde_json::from_value(count)?)
    }

    /// Returns once the job is taking steps.
    pub fn begin_training(&self) -> Result<()> {
        // A store that is used again may still have a job.
        let _ = self.admin("DELETE", TRAINING, Value::Null);
        self.admin("POST", TRAINING, json!({"steps": 1_000_000}))?;
        while self.running_job()?["progress"]["step"].as_u64() < Some(1) {
            std::thread::sleep(10 * SAMPLING);
        }
        Ok(())
    }

    /// Fails unless the job ran throughout.
    pub fn end_training(&self) -> Result<()> {
        self.running_job()?;
        self.admin("DELETE", TRAINING, Value::Null).map(drop)
    }

    fn running_job(&self) -> Result<Value> {
        let job = self.get(TRAINING)?["job"].take();
        let (state, reason) = (&job["state"], &job["reason"]);
        ensure!(state == "running", "the training job has ended: {reason}");
        Ok(job)
    }

    /// Sends a request with the admin key. A refusal is an error.
    pub fn admin(&self, method: &str, path: &str, body: Value) -> Result<Value> {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(self.url(path))
            .header("authorization", &self.authorization)
            .header("content-type", "application/json");
        let body = match body {
            Value::Null => String::new(),
            body => body.to_string(),
        };
        let mut answer = self.agent.run(request.body(body)?)?;
        let text = answer.body_mut().read_to_string()?;
        ensure!(answer.status().is_success(), "{method} {path}: {text}");
        Ok(serde_json::from_str(&text).unwrap_or_default())
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.admin("GET", path, Value::Null)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }
}

pub fn agent() -> Agent {
    let config = Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false);
    config.build().new_agent()
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A process's resident size in bytes: the latest, and the most.
pub struct MemoryMonitor(Arc<[AtomicU64; 2]>);

impl MemoryMonitor {
    pub fn of(process: u32) -> Self {
        let sizes = Arc::<[AtomicU64; 2]>::default();
        let (pid, watched) = (Pid::from_u32(process), Arc::downgrade(&sizes));
        let mut system = System::new();
        std::thread::spawn(move || {
            while let Some([latest, most]) = watched.upgrade().as_deref() {
                let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
                let only_this = ProcessesToUpdate::Some(&[pid]);
                system.refresh_processes_specifics(only_this, true, memory_only);
                let bytes = system.process(pid).map_or(0, |process| process.memory());
                latest.store(bytes, Relaxed);
                most.fetch_max(bytes, Relaxed);
                std::thread::sleep(SAMPLING);
            }
        });
        Self(sizes)
    }

    pub fn now_mb(&self) -> f32 {
        self.0[0].load(Relaxed) as f32 / 1e6
    }

    pub fn peak_mb(&self) -> f32 {
        self.0[1].load(Relaxed) as f32 / 1e6
    }
}
