//! The address that opens a gallery with a key.

use anyhow::Result;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use sketchless_service::{GalleryRow, Key};

/// `address` ends in a slash.
pub fn link(address: &str, gallery: &GalleryRow, key: &Key) -> Result<String> {
    let name = Some(&gallery.name).filter(|_| !gallery.is_default);
    let query = serde_urlencoded::to_string([("gallery", name), ("key", Some(&key.secret))])?;
    Ok(format!("{address}?{query}"))
}

/// For a terminal. It sets its own colours, since a camera needs dark on light.
pub fn qr_code(link: &str, in_colour: bool) -> Result<String> {
    let code = QrCode::new(link)?.render::<Dense1x2>().build();
    let (before, after) = if in_colour {
        ("\x1b[30;107m", "\x1b[0m")
    } else {
        ("", "")
    };
    Ok(code
        .lines()
        .map(|line| format!("{before}{line}{after}\n"))
        .collect())
}
