//! HEIC and AVIF, through libheif's own program. A file that crashes it costs only that process.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use image::DynamicImage;
use wait_timeout::ChildExt;

use super::decode::{PIXEL_BYTES, as_stored, ensure_within_limit};

/// The names of libheif's program from version 1.18 on, and before that.
const CONVERTERS: [&str; 2] = ["heif-dec", "heif-convert"];
const BRANDS: [&[u8; 4]; 9] = [
    b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1", b"avif", b"avis",
];
/// What marks an alpha plane, in HEIC and in AVIF.
const ALPHA_MARKS: [&[u8]; 2] = [b"hevc:2015:auxid:1", b"systems:auxiliary:alpha"];
const TIMEOUT: Duration = Duration::from_secs(120);

pub fn is_heif(file: &[u8]) -> bool {
    matches!(file.as_chunks().0, [_, kind, brand, ..] if kind == b"ftyp" && BRANDS.contains(&brand))
}

pub fn converter() -> Result<&'static str> {
    let runs = |name: &&str| Command::new(name).arg("--help").output().is_ok();
    CONVERTERS.into_iter().find(runs).context(
        "HEIC and AVIF need libheif: install the package libheif-examples (Debian, Ubuntu), libheif-tools (Fedora) or libheif (Homebrew), and start again",
    )
}

pub fn decode(file: &[u8], side: u32) -> Result<DynamicImage> {
    let size = imagesize::blob_size(file).ok();
    let size = size.context("the HEIC or AVIF file is damaged")?;
    let [width, height] = [size.width, size.height].map(|extent| extent as u64);
    ensure_within_limit(width, height)?;
    let converter = converter()?;
    let _reservation = PIXEL_BYTES.wait_for(width * height * 4);

    // PNG is several times slower, so it is used only to keep transparency.
    let head = &file[..file.len().min(1 << 16)];
    let has_alpha = (ALPHA_MARKS.iter()).any(|mark| head.windows(mark.len()).any(|it| it == *mark));
    let extension = if has_alpha { "png" } else { "jpg" };
    let mut scratch = tempfile::Builder::new();
    #[cfg(unix)]
    scratch.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let scratch = scratch.tempdir()?;
    let path = |name: &str| scratch.path().join(name);
    fs::write(path("in"), file)?;
    let mut child = Command::new(converter)
        .args(["-q", "95", "in", &format!("out.{extension}")])
        .current_dir(scratch.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(fs::File::create(path("log"))?)
        .spawn()?;
    let Some(status) = child.wait_timeout(TIMEOUT)? else {
        child.kill()?;
        child.wait()?;
        bail!("libheif took too long over it");
    };
    let log = String::from_utf8_lossy(&fs::read(path("log"))?).into_owned();
    let reason = log.lines().last().unwrap_or("it crashed");
    ensure!(status.success(), "libheif cannot read it: {reason}");
    // A file with several pictures gives numbered ones.
    let converted = fs::read(path(&format!("out.{extension}")))
        .or_else(|_| fs::read(path(&format!("out-1.{extension}"))))
        .context("libheif found no picture in it")?;
    // libheif has turned it upright, and may have left the old EXIF orientation in it.
    Ok(as_stored(&converted, side, None)?.0)
}
