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
pub fn choose(choice: WantedDevice) -> Result<Device> {
    let gpu = match choice {
        WantedDevice::Auto => return Ok(best_available()),
        WantedDevice::Cpu => {
            note("Device: CPU, as asked.");
            return Ok(Device::flex());
        }
        WantedDevice::Cuda => Gpu::Cuda,
        WantedDevice::Wgpu => Gpu::AnyWgpu,
    };
    gpu.verified().with_context(|| {
        format!(
            "cannot use {} (--device auto would fall back to the CPU)",
            gpu.name()
        )
    })
}

fn best_available() -> Device {
    for gpu in [Gpu::Cuda, Gpu::HardwareWgpu] {
        match gpu.verified() {
            Ok(device) => return device,
            Err(error) => note(format!("Not using {}: {error:#}", gpu.name())),
        }
    }
    note("Device: CPU, since no GPU can be used.");
    Device::flex()
}

/// Every build can run a model here.
pub fn cpu() -> Device {
    Device::flex()
}

impl Gpu {
    fn verified(self) -> Result<Device> {
        note(format!("Device: {} on {}.", self.name(), self.tried()?));
        self.find()
    }

    /// Describes it, if it gives the CPU's answer to a known input.
    pub fn tried(self) -> Result<String> {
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
