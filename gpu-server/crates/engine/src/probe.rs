//! Tries a GPU on a known input. A broken driver can panic on any thread, crash or hang, so the
//! trial runs in a child process.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use burn::prelude::*;
use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;
use sketchless_core::embedding::{sum_over_pairs, with_unit_length};
use sketchless_terminal::flag_value;
use wait_timeout::ChildExt;

use crate::gpu::Gpu;

/// Long enough to compile the trial's kernels on a slow machine.
const TIMEOUT: Duration = Duration::from_secs(300);

/// The most that two embeddings of unit length may lie apart, which is a cosine of 0.9995. Tensor cores
/// multiply with ten bits of mantissa. No bound on each number would serve, as a short embedding's are larger.
const TOLERANCE: f32 = 0.03;

/// The distance between a GPU's embedding and the CPU's, if that is small enough.
pub fn ensure_agrees(found: &[f32], expected: &[f32]) -> Result<f32> {
    let gap = sum_over_pairs(found, expected, |a, b| (a - b) * (a - b)).sqrt();
    ensure!(
        gap <= TOLERANCE,
        "its answer to a known input is {gap:.1e} off the CPU's"
    );
    Ok(gap)
}

/// A description of the GPU if it passed, and otherwise why it did not.
pub fn in_child_process(gpu: Gpu) -> Result<String> {
    let mut verdict_file = tempfile::tempfile()?;
    let mut child = Command::new(std::env::current_exe()?)
        .args(["probe", &flag_value(&gpu)])
        .stdin(Stdio::null())
        .stdout(verdict_file.try_clone()?)
        .stderr(Stdio::null())
        .spawn()?;
    let Some(status) = child.wait_timeout(TIMEOUT)? else {
        child.kill()?;
        child.wait()?;
        bail!("it gave no answer within {} seconds", TIMEOUT.as_secs());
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
    std::panic::set_hook(Box::new(move |panic| {
        eprintln!("{panic}");
        conclude(&explain(gpu, panic.payload_as_str().unwrap_or_default()), 1)
    }));
    match compare_with_cpu(gpu) {
        Ok(description) => conclude(&description, 0),
        Err(error) => conclude(&format!("{error:#}"), 1),
    }
}

fn explain(gpu: Gpu, failure: &str) -> String {
    if failure.contains(r#"load the "nvrtc""#) || failure.contains("CUDA installation not found") {
        "the driver is there, but NVRTC or the CUDA headers are not; install the CUDA toolkit, and put its lib64 on LD_LIBRARY_PATH"
            .into()
    } else if failure.contains("UNSUPPORTED_PTX_VERSION") {
        "the NVIDIA driver is older than the CUDA toolkit; update the driver".into()
    } else {
        format!(
            "it failed a trial run, of which `sketchless probe {}` prints more: {}",
            flag_value(&gpu),
            failure.chars().take(300).collect::<String>()
        )
    }
}

fn compare_with_cpu(gpu: Gpu) -> Result<String> {
    let device = gpu.find()?;
    let gap = ensure_agrees(&known_answer(&device)?, &known_answer(&Device::flex())?)?;
    Ok(format!(
        "{}, whose answer to a known input is within {gap:.0e} of the CPU's",
        name_of(&device)
    ))
}

/// One convolution, since the kernels that this process compiles are of no use to its parent.
fn known_answer(device: &Device) -> Result<Vec<f32>> {
    let waves = |shape: [usize; 4]| {
        let values = (0..shape.iter().product()).map(|at| (at as f32).powf(1.3).sin());
        Tensor::<4>::from_data(TensorData::new(values.collect(), shape), device)
    };
    let options = ConvOptions::new([1, 1], [1, 1], [1, 1], 1);
    let maps = conv2d(waves([1, 16, 8, 8]), waves([16, 16, 3, 3]), None, options);
    Ok(with_unit_length(maps.try_into_vec_as()?))
}

fn name_of(device: &Device) -> String {
    #[cfg(any(feature = "cuda", feature = "wgpu"))]
    if let Some(identity) = device.identity() {
        return identity.name;
    }
    format!("{device:?}")
}

#[cfg(test)]
mod tests {
    use super::ensure_agrees;

    #[test]
    fn rounding_passes_in_a_short_embedding_and_a_wrong_answer_fails_in_a_long_one() {
        assert!(ensure_agrees(&[0.25; 16], &[0.256; 16]).is_ok());
        assert!(ensure_agrees(&[0.0625; 256], &[0.065; 256]).is_err());
        assert!(ensure_agrees(&[f32::NAN], &[1.0]).is_err());
    }
}
