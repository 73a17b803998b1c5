//! A lesson's files as a SCORM 1.2 package, which course systems take as an upload.

use std::io::{Cursor, Write};

use anyhow::Result;
use maud::{PreEscaped, html};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::page::LessonFile;

/// The first of `files` is the page.
pub fn package(title: &str, files: &[LessonFile]) -> Result<Vec<u8>> {
    let manifest = ("imsmanifest.xml".into(), manifest(title, files).into());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [&manifest].into_iter().chain(files) {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn manifest(title: &str, files: &[LessonFile]) -> String {
    // XML has no way to write these.
    let title = title.replace(
        |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    let identifier = format!("sketchless-{}", &blake3::hash(&files[0].1).to_hex()[..16]);
    let xml = html! {
        (PreEscaped(r#"<?xml version="1.0" encoding="UTF-8"?>"#))
        manifest identifier=(identifier) version="1"
            xmlns="http://www.imsproject.org/xsd/imscp_rootv1p1p2"
            xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_rootv1p2" {
            metadata { schema { "ADL SCORM" } schemaversion { "1.2" } }
            organizations default="course" {
                organization identifier="course" {
                    title { (title) }
                    item identifier="lesson" identifierref="page" { title { (title) } }
                }
            }
            resources {
                resource identifier="page" type="webcontent" adlcp:scormtype="sco" href=(files[0].0) {
                    @for (name, _) in files { file href=(name) {} }
                }
            }
        }
    };
    xml.into_string()
}
