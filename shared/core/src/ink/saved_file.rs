//! Puts a drawing's strokes into the PNG or SVG that shows it, so that it opens as it was drawn.
//!
//! A file that another program has edited since is only a picture, and gives no strokes.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use super::strokes::Ink;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// Its last capital tells an editor to drop the chunk when it changes the picture.
const CHUNK_NAME: &[u8] = b"skTC";
/// The signature, and the header chunk that must come first.
const PNG_HEAD_BYTES: usize = 33;
const MOST_JSON_BYTES: usize = 16 << 20;
const METADATA_START: &str = "<metadata id=\"sketchless-";
const METADATA_END: &str = "</metadata>";

impl Ink {
    pub fn added_to_png(&self, png: &[u8]) -> Vec<u8> {
        let (head, rest) = png.split_at(PNG_HEAD_BYTES.min(png.len()));
        let data = compress_to_vec(self.to_json().as_bytes(), 6);
        let chunk = [CHUNK_NAME, &data].concat();
        let [length, checksum] = [data.len() as u32, crc32fast::hash(&chunk)].map(u32::to_be_bytes);
        [head, &length, &chunk, &checksum, rest].concat()
    }

    /// `opening` is the root's start tag, and `rest` all that follows it.
    pub(super) fn added_to_svg(&self, opening: &str, rest: &str) -> String {
        let (checksum, json) = (svg_checksum(opening, rest), self.to_json());
        format!("{opening}{METADATA_START}{checksum}\">{json}{METADATA_END}\n{rest}")
    }

    pub fn of_saved_file(file: &[u8]) -> Option<Self> {
        let json = match file.strip_prefix(PNG_SIGNATURE) {
            Some(chunks) => json_in_png(chunks)?,
            None => json_in_svg(str::from_utf8(file).ok()?)?.into(),
        };
        Self::from_json(&json).ok()
    }
}

fn json_in_png(mut chunks: &[u8]) -> Option<String> {
    loop {
        let length = u32::from_be_bytes(*chunks.first_chunk()?) as usize;
        let chunk = chunks.split_off(..length.checked_add(12)?)?;
        if let Some(data) = chunk[4..8 + length].strip_prefix(CHUNK_NAME) {
            return String::from_utf8(decompress_to_vec_with_limit(data, MOST_JSON_BYTES).ok()?)
                .ok();
        }
    }
}

fn json_in_svg(svg: &str) -> Option<&str> {
    let (opening, metadata) = svg
        .trim_start_matches('\u{feff}')
        .split_once(METADATA_START)?;
    let (metadata, rest) = metadata.split_once(METADATA_END)?;
    let (checksum, json) = metadata.split_once("\">")?;
    (checksum == svg_checksum(opening, rest)).then_some(json)
}

/// Spaces and line ends do not count, since mail and git change them.
fn svg_checksum(opening: &str, rest: &str) -> String {
    let text: String = [opening, rest].concat().split_ascii_whitespace().collect();
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ink() -> Ink {
        Ink::from_json(r#"{"size":1024,"drawing":[[[0,100],[8,8]],[[5.5],[6],[20],[1]]]}"#).unwrap()
    }

    #[test]
    fn an_svg_gives_its_strokes_until_its_picture_is_edited() {
        let (svg, read) = (ink().to_svg(), |svg: &str| {
            Ink::of_saved_file(svg.as_bytes())
        });
        assert_eq!(read(&svg), Some(ink()));
        assert_eq!(
            read(&format!("\u{feff}{}", svg.replace('\n', "\r\n"))),
            Some(ink())
        );
        assert_eq!(read(&svg.replace("L100 8", "L900 8")), None);
        assert_eq!(
            read(&svg.replace("<svg", "<svg transform=\"scale(2)\"")),
            None
        );
    }

    #[test]
    fn a_png_gives_its_strokes_and_no_part_of_it_panics() {
        let bare = [PNG_SIGNATURE, b"\0\0\0\x0dIHDR", &[0; 17]].concat();
        let png = ink().added_to_png(&bare);
        assert_eq!(Ink::of_saved_file(&png), Some(ink()));
        assert!((0..png.len()).all(|end| Ink::of_saved_file(&png[..end]).is_none()));
    }
}
