//! Tries a GPU on a known input. A broken driver can panic on any thread, crash or hang, so the
//! trial runs in a child process.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use burn::tensor::Device;
use wait_timeout::ChildExt;

use super::device::Gpu;
use crate::data::sample::Portrait;
use crate::model::{Choice, FeatureCache, Replay, StoredModel};
use crate::photo::{Framed, Framing, Lens};
use crate::terminal::spelled;

/// Long enough to compile every kernel on a slow machine.
const PATIENCE: Duration = Duration::from_secs(300);

/// For one number of a unit-length embedding. Tensor cores multiply with ten bits of mantissa.
const TOLERANCE: f32 = 2e-3;

/// A description of the GPU if it passed, and otherwise why it did not.
pub fn in_child_process(gpu: Gpu) -> Result<String> {
    let mut verdict_file = tempfile::tempfile()?;
    let mut child = Command::new(std::env::current_exe()?)
        .args(["probe", &spelled(&gpu)])
        .stdin(Stdio::null())
        .stdout(verdict_file.try_clone()?)
        .stderr(Stdio::null())
        .spawn()?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill()?;
        child.wait()?;
        bail!("it gave no answer within {} seconds", PATIENCE.as_secs());
    };
    let mut verdict = String::new();
    verdict_file.rewind()?;
    verdict_file.read_to_string(&mut verdict)?;
    match verdict.lines().last() {
        Some(description) if status.success() => Ok(description.into()),
        Some(reason) if status.code().is_some() => bail!("{reason}"),
        _ => bail!("its driver crashed ({status})"),
    }
}

/// The child's side: prints one line, and exits with 0 only if the GPU passed.
pub fn answer_probe(gpu: Gpu) -> ! {
    fn conclude(line: &str, code: i32) -> ! {
        // The lock is never released, so a second failing thread cannot add a line.
        let _stdout = std::io::stdout().lock();
        println!("{}", line.split_whitespace().collect::<Vec<_>>().join(" "));
        std::process::exit(code)
    }
    std::panic::set_hook(Box::new(|panic| {
        conclude(&explain(panic.payload_as_str().unwrap_or_default()), 1)
    }));
    match compare_with_cpu(gpu) {
        Ok(description) => conclude(&description, 0),
        Err(error) => conclude(&format!("{error:#}"), 1),
    }
}

fn explain(failure: &str) -> String {
    if failure.contains(r#"load the "nvrtc""#) || failure.contains("CUDA installation not found") {
        "the driver is there, but NVRTC or the CUDA headers are not; install the CUDA toolkit"
            .into()
    } else {
        format!(
            "it failed a trial run: {}",
            failure.chars().take(300).collect::<String>()
        )
    }
}

fn compare_with_cpu(gpu: Gpu) -> Result<String> {
    let device = gpu.find()?;
    let found = known_answer(&device)?;
    let expected = known_answer(&Device::flex())?;
    let gap = found
        .iter()
        .zip(expected)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max);
    ensure!(
        gap <= TOLERANCE,
        "its answer to a known input is {gap:.1e} off the CPU's"
    );
    Ok(format!(
        "{}, whose answer to a known input is within {gap:.0e} of the CPU's",
        name_of(&device)
    ))
}

fn known_answer(device: &Device) -> Result<Vec<f32>> {
    let network = StoredModel::open(Choice::Default)?.on(device, &FeatureCache::holding(0))?;
    let portrait = Portrait::new(0, 0);
    let replay = Replay::of_drawing(&portrait.drawing(), &network.architecture);
    let photo =
        Framed::Whole(portrait.photo()).pixels(Lens::of(&network.architecture, Framing::Photo));
    let mut embeddings = network.embed_moments(&[replay])?;
    embeddings.extend(network.embed_photos(&[photo])?);
    Ok(embeddings.concat().concat())
}

fn name_of(device: &Device) -> String {
    #[cfg(any(feature = "cuda", feature = "wgpu"))]
    if let Some(identity) = device.identity() {
        return identity.name;
    }
    format!("{device:?}")
}
