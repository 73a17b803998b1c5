//! These tests use the unoptimised binary that has the `wgpu` and `cuda` features.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::server::Server;
use crate::support::{
    JsonExt, Portraits, assert_contains, binary, fail, json_of, numbers, photo_names, sketchless,
    succeed,
};

/// Sees lavapipe and no other GPU, whatever the machine has.
fn gpu_build() -> Command {
    let lavapipe = std::fs::read_dir("/usr/share/vulkan/icd.d")
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .find(|path| path.to_string_lossy().contains("lvp_icd"))
        .expect("lavapipe (mesa-vulkan-drivers) is installed");
    let mut command = binary("SKETCHLESS_TEST_GPU_BINARY");
    command
        .env("VK_ICD_FILENAMES", lavapipe)
        .env("CUDA_VISIBLE_DEVICES", "");
    command
}

/// Builds a `libcuda.so` into `folder` that reports one GPU, runs `on_first_use` when that is
/// opened, and lacks every other function.
fn install_broken_driver(folder: &Path, on_first_use: &str) {
    let source = format!(
        "#include <stdlib.h>
        int cuInit(unsigned flags) {{ return 0; }}
        int cuDeviceGetCount(int *count) {{ *count = 1; return 0; }}
        int cuDeviceGet(int *device, int index) {{ {on_first_use}; }}"
    );
    std::fs::write(folder.join("driver.c"), source).unwrap();
    let flags = "-shared -fPIC -o libcuda.so driver.c".split(' ');
    succeed(Command::new("cc").current_dir(folder).args(flags));
}

#[test]
fn wgpu_gives_the_cpus_embeddings() {
    let portraits = Portraits::new(0, 3);
    let serve = |mut command: Command, device| {
        Server::start(
            command
                .arg("serve")
                .arg(portraits.path("photos"))
                .args(["--device", device]),
        )
    };
    let (gpu, cpu) = (serve(gpu_build(), "wgpu"), serve(sketchless(), "cpu"));
    assert!(
        gpu.log().contains("Device: wgpu on llvmpipe"),
        "{}",
        gpu.log()
    );
    // The scores stand for the photo encoder, and the embedding for the sketch encoder.
    let values = |response: &Value| {
        let scores = response["matches"]
            .items()
            .map(|found| found["score"].number());
        scores
            .chain(numbers(&response["embedding"]))
            .collect::<Vec<_>>()
    };
    for drawing in portraits.drawings() {
        let (found, expected) = (gpu.search(&drawing), cpu.search(&drawing));
        assert_eq!(photo_names(&found), photo_names(&expected));
        assert_eq!(values(&found).len(), values(&expected).len());
        for (found, expected) in values(&found).into_iter().zip(values(&expected)) {
            assert!(
                (found - expected).abs() < 1e-4,
                "{found} against {expected}"
            );
        }
    }
}

#[test]
fn wgpu_gives_the_cpus_gradients_and_scans_a_large_gallery_exactly() {
    let parity = json_of(gpu_build().args(["parity", "--device", "wgpu"]));
    assert!(parity["gradient_cosine"].as_f64() > Some(0.999), "{parity}");
    let portraits = Portraits::new(0, 8);
    let flags = "--scan-only --gallery-size 66000 --strokes 2 --device wgpu --framing photo";
    let scan = json_of(
        gpu_build()
            .arg("bench")
            .arg(portraits.path("photos"))
            .args(flags.split(' ')),
    );
    assert_eq!(scan["recall_at_10"], 1.0);
}

#[test]
fn auto_passes_over_absent_and_software_gpus_and_says_why() {
    let log = Server::start(gpu_build().args(["serve", "--sample-size", "1"])).log();
    assert_contains(
        &log,
        &[
            "Not using CUDA: no NVIDIA driver",
            "Not using wgpu: no hardware adapter",
            "Device: CPU",
        ],
    );
}

#[test]
fn asking_for_an_absent_device_is_an_error() {
    let data = tempfile::tempdir().unwrap();
    let ask = |mut command: Command, device| {
        fail(
            command
                .args(["serve", "--port", "0", "--device", device, "--data"])
                .arg(data.path()),
        )
    };
    assert!(ask(sketchless(), "cuda").contains("without the `cuda` feature"));
    assert!(ask(sketchless(), "wgpu").contains("without the `wgpu` feature"));
    assert!(ask(gpu_build(), "cuda").contains("no NVIDIA driver"));
}

#[test]
fn a_broken_driver_gets_a_message_and_the_cpu_serves() {
    for (on_first_use, words) in [
        (
            "*device = 0; return 0",
            "Not using CUDA: it failed a trial run",
        ),
        ("abort()", "Not using CUDA: its driver crashed"),
    ] {
        let driver = tempfile::tempdir().unwrap();
        install_broken_driver(driver.path(), on_first_use);
        let mut serve = gpu_build();
        serve.args(["serve", "--sample-size", "1"]);
        let log = Server::start(serve.env("LD_LIBRARY_PATH", driver.path())).log();
        assert!(
            log.contains(words) && log.contains("Device: CPU") && !log.contains("panicked"),
            "{log}"
        );
    }
}
