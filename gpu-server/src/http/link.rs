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

/// Draws a QR code for a terminal. With `in_colour` it sets the colours, since a camera needs dark on light.
pub fn qr_code(link: &str, in_colour: bool) -> Result<String> {
    let code = QrCode::new(link)?.render::<Dense1x2>().build();
    let line = |line| match in_colour {
        true => format!("\x1b[30;107m{line}\x1b[0m\n"),
        false => format!("{line}\n"),
    };
    Ok(code.lines().map(line).collect())
}
