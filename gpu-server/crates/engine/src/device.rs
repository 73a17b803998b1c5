//! Chooses where the model runs.

use anyhow::{Context, Result, bail};
use sketchless_terminal::note;

use crate::gpu::Gpu;
use crate::probe;

pub use burn::tensor::Device;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum WantedDevice {
    /// CUDA, then a hardware wgpu adapter, then the CPU
    Auto,
    Cuda,
    Wgpu,
    Cpu,
}

/// Says on stderr which device it chose, and why.
pub fn choose(wanted: WantedDevice) -> Result<Device> {
    let gpu = match wanted {
        WantedDevice::Auto => return Ok(best_available()),
        WantedDevice::Cpu => {
            note("Device: CPU, as asked.");
            return Ok(Device::flex());
        }
        WantedDevice::Cuda => Gpu::Cuda,
        WantedDevice::Wgpu => Gpu::AnyWgpu,
    };
    let name = gpu.name();
    gpu.open_checked()
        .with_context(|| format!("cannot use {name} (--device auto would fall back to the CPU)"))
}

fn best_available() -> Device {
    for gpu in [Gpu::Cuda, Gpu::HardwareWgpu] {
        match gpu.open_checked() {
            Ok(device) => return device,
            Err(error) => note(format!("Not using {}: {error:#}", gpu.name())),
        }
    }
    note("Device: CPU, since no GPU can be used.");
    Device::flex()
}

/// The CPU, which every build can use.
pub fn cpu() -> Device {
    Device::flex()
}

impl Gpu {
    fn open_checked(self) -> Result<Device> {
        note(format!("Device: {} on {}.", self.name(), self.check()?));
        self.find()
    }

    /// Runs a known input on the GPU, and describes the GPU if its answer matches the CPU's.
    pub fn check(self) -> Result<String> {
        let (feature, built) = match self {
            Self::Cuda => ("cuda", cfg!(feature = "cuda")),
            Self::HardwareWgpu | Self::AnyWgpu => ("wgpu", cfg!(feature = "wgpu")),
        };
        if !built {
            bail!(
                "this binary was built without the `{feature}` feature, which SKETCHLESS_FEATURES={feature} adds to scripts/run"
            );
        }
        note(format!("Trying {} on a known input.", self.name()));
        probe::in_child_process(self)
    }
}
