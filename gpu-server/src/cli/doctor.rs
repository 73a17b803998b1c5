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
    /// The server runs without it.
    Missing,
    Failed,
}

#[derive(Serialize)]
struct Finding {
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
    let checks = [
        ("driver", driver, Status::Missing),
        ("NVRTC", nvrtc, Status::Missing),
        ("CUDA", Gpu::Cuda.tried(), Status::Missing),
        ("wgpu", Gpu::HardwareWgpu.tried(), Status::Missing),
        ("libheif", heif, Status::Missing),
        (
            "store",
            args.data.folder().and_then(|data| check_store(&data)),
            Status::Failed,
        ),
        ("port", port, Status::Failed),
    ];
    let findings = checks.map(|(check, outcome, otherwise)| match outcome {
        Ok(detail) => Finding {
            check,
            status: Status::Ok,
            detail,
        },
        Err(error) => Finding {
            check,
            status: otherwise,
            detail: format!("{error:#}"),
        },
    });
    args.output.print(&findings, || {
        let line = |Finding {
                        check,
                        status,
                        detail,
                    }: &Finding| {
            format!(
                "{:<9}{check:<9}{detail}",
                ["ok", "missing", "FAILED"][*status as usize]
            )
        };
        findings.iter().map(line).collect::<Vec<_>>().join("\n")
    })?;
    ensure!(
        findings.iter().all(|it| it.status != Status::Failed),
        "a server cannot start with these settings"
    );
    Ok(())
}

fn check_store(data: &DataFolder) -> Result<String> {
    let path = data.path().display();
    let nearest = data
        .path()
        .ancestors()
        .find(|folder| folder.exists())
        .context("the path has no root")?;
    tempfile::tempfile_in(nearest)
        .and_then(|mut file| std::io::Write::write_all(&mut file, &[0; 1 << 16]))
        .with_context(|| format!("cannot write in {path}; free some space, mend its permissions or name another with --data"))?;
    if !data.has_store() {
        return Ok(format!("one will be made in {path}"));
    }
    let service = Service::for_command(data.clone())?;
    service.check_store()?;
    let galleries = service.galleries()?;
    for gallery in galleries.iter().map(|it| &it.listing).filter(|it| it.live) {
        let advice = || {
            format!(
                "mount the folder of {:?}, or run `sketchless gallery move`",
                gallery.name
            )
        };
        gallery
            .folder
            .as_deref()
            .map(|folder| data.photo_folder(folder))
            .transpose()
            .with_context(advice)?;
    }
    let user = if data.lock_for_serving().is_err() {
        ", and a server is using it"
    } else {
        ""
    };
    Ok(format!(
        "{path} is sound{user}; galleries: {}",
        galleries.len()
    ))
}
