//! Finds the GPUs that this build can use.

use anyhow::{Context, Result};
use burn::tensor::Device;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Gpu {
    Cuda,
    HardwareWgpu,
    /// A hardware adapter where there is one, or else a software one such as lavapipe.
    AnyWgpu,
}

/// Whether `device` is a software adapter such as lavapipe, where a large batch takes seconds.
pub(crate) fn is_software(device: &Device) -> bool {
    #[cfg(feature = "wgpu")]
    return *device == Device::wgpu(burn::tensor::DeviceKind::Cpu);
    #[cfg(not(feature = "wgpu"))]
    return *device == Device::flex();
}

/// Tries to load NVIDIA's driver and NVRTC. Each error says how to install what is missing.
pub fn cuda_libraries() -> [Result<String>; 2] {
    #[expect(unsafe_code, reason = "loading a library runs its set-up")]
    // SAFETY: they are NVIDIA's own, which CUDA would load too, and nothing in them is called.
    let loads = |name: &&&str| unsafe { libloading::Library::new(**name) }.is_ok();
    let find = |names: &[&str]| names.iter().find(loads).map(|name| format!("{name} loads"));
    [
        find(&["libcuda.so.1", "nvcuda.dll"]).context(
            "no NVIDIA driver; with such a GPU, install its driver and check it with nvidia-smi",
        ),
        // These are the names that cudarc tries.
        find(&["libnvrtc.so", "libnvrtc.so.12", "nvrtc64_120_0.dll"]).context(
            "CUDA needs it; install the CUDA toolkit, and put its lib64 on LD_LIBRARY_PATH",
        ),
    ]
}

impl Gpu {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Cuda { "CUDA" } else { "wgpu" }
    }

    pub(crate) fn find(self) -> Result<Device> {
        let absent = match self {
            Self::Cuda => "no NVIDIA driver with a GPU was found",
            Self::HardwareWgpu => "no hardware adapter was found",
            Self::AnyWgpu => "no adapter was found",
        };
        self.devices().into_iter().next().context(absent)
    }

    /// Best first.
    fn devices(self) -> Vec<Device> {
        #[cfg(feature = "cuda")]
        if self == Self::Cuda {
            return Device::enumerate(burn::tensor::DeviceType::Cuda).into_vec();
        }
        #[cfg(feature = "wgpu")]
        if self != Self::Cuda {
            use burn::tensor::{DeviceKind::*, DeviceType};
            let present = Device::enumerate(DeviceType::Wgpu);
            let software = (self == Self::AnyWgpu).then_some(Cpu);
            let kinds = [DiscreteGpu(0), IntegratedGpu(0), VirtualGpu(0)]
                .into_iter()
                .chain(software);
            return kinds
                .map(Device::wgpu)
                .filter(|device| present.contains(device))
                .collect();
        }
        Vec::new()
    }
}
