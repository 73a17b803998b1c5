use anyhow::{Context, Result, ensure};
use serde::Serialize;
use sketchless_engine::{Gpu, cuda_libraries};
use sketchless_pictures::photo::heif_converter;
use sketchless_service::{DataFolder, Service};

use super::options::{Data, Listening, Output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// The server can run without what is missing.
    Missing,
    Failed,
}

#[derive(Serialize)]
struct CheckResult {
    check: &'static str,
    #[serde(rename = "verdict")]
    status: Status,
    /// What was found, or how to mend it.
    detail: String,
}

pub fn run(args: Args) -> Result<()> {
    let [driver, nvrtc] = cuda_libraries();
    let heif = heif_converter().map(|converter| format!("{converter} reads HEIC and AVIF"));
    let port = super::serve::listen(&args.listening)
        .and_then(|it| Ok(format!("{} is free", it.local_addr()?)));
    let store = || args.data.folder().and_then(|data| check_store(&data));
    let checks = [
        ("driver", driver, Status::Missing),
        ("NVRTC", nvrtc, Status::Missing),
        ("CUDA", Gpu::Cuda.check(), Status::Missing),
        ("wgpu", Gpu::HardwareWgpu.check(), Status::Missing),
        ("libheif", heif, Status::Missing),
        ("store", store(), Status::Failed),
        ("port", port, Status::Failed),
    ];
    let results = checks.map(|(check, outcome, otherwise)| CheckResult {
        check,
        status: outcome.as_ref().map_or(otherwise, |_| Status::Ok),
        detail: outcome.unwrap_or_else(|error| format!("{error:#}")),
    });
    let lines = results.each_ref().map(|it| {
        let status = ["ok", "missing", "FAILED"][it.status as usize];
        format!("{status:<9}{:<9}{}", it.check, it.detail)
    });
    args.output.print(&results, || lines.join("\n"))?;
    ensure!(
        results.iter().all(|it| it.status != Status::Failed),
        "a server cannot start with these settings"
    );
    Ok(())
}

fn check_store(data: &DataFolder) -> Result<String> {
    let path = data.path().display();
    let nearest = data.path().ancestors().find(|folder| folder.exists());
    tempfile::tempfile_in(nearest.context("the path has no root")?)
        .and_then(|mut file| std::io::Write::write_all(&mut file, &[0; 1 << 16]))
        .with_context(|| format!("cannot write in {path}; free some space, mend its permissions or name another with --data"))?;
    if !data.has_store() {
        return Ok(format!("one will be made in {path}"));
    }
    let service = Service::for_command(data.clone())?;
    service.check_store()?;
    let galleries = service.galleries()?;
    for gallery in galleries.iter().map(|it| &it.listing).filter(|it| it.live) {
        let name = &gallery.name;
        let advice = || format!("mount the folder of {name:?}, or run `sketchless gallery move`");
        if let Some(folder) = &gallery.folder {
            data.photo_folder(folder).with_context(advice)?;
        }
    }
    let user = match data.lock_for_serving().is_err() {
        true => ", and a server is using it",
        false => "",
    };
    let count = galleries.len();
    Ok(format!("{path} is sound{user}; galleries: {count}"))
}
