//! CSV files with the columns `photo` and `sketch`, and perhaps `class`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use unicode_normalization::UnicodeNormalization;

use super::files::{all_or_problems, locate, read_text};

#[derive(Debug, Clone, PartialEq)]
pub struct Pair {
    /// The sketch, as the list spells it.
    pub name: String,
    pub photo: PathBuf,
    /// A picture, or a folder of frames.
    pub sketch: PathBuf,
    pub class: Option<String>,
}

struct Columns {
    photo: usize,
    sketch: usize,
    class: Option<usize>,
}

pub fn read(path: &Path) -> Result<Vec<Pair>> {
    let text = read_text(path)?;
    // Spreadsheets pick the delimiter by locale. The right one is that which yields the header.
    let parsed = b",;\t".iter().find_map(|&it| split(&text, it));
    let file = path.display();
    let (columns, rows) = parsed
        .with_context(|| format!("{file} has no header row with the columns photo and sketch"))?;
    let pair = |row: &StringRecord| {
        let cell = |column: usize| row.get(column).filter(|cell| !cell.is_empty());
        let photo = cell(columns.photo).context("no photo is named")?;
        let sketch = cell(columns.sketch).context("no sketch is named")?;
        anyhow::Ok(Pair {
            name: sketch.replace('\\', "/"),
            photo: locate(path, photo)?,
            sketch: locate(path, sketch)?,
            class: columns.class.and_then(cell).map(str::to_owned),
        })
    };
    let pairs = rows
        .iter()
        .filter(|row| row.iter().any(|cell| !cell.is_empty()))
        .map(|row| pair(row).map_err(|error| anyhow!("line {}: {error}", line_of(row, &text))));
    let pairs = all_or_problems(pairs.collect(), &format!("{file} has rows"))?;
    ensure!(!pairs.is_empty(), "{file} lists no pairs");
    Ok(pairs)
}

/// Refuses a class that looks mistyped, since it would change the scores without any sign.
pub fn check_classes(pairs: &[Pair]) -> Result<()> {
    let (mut by_photo, mut spellings) = (HashMap::new(), HashMap::new());
    for pair in pairs {
        let (name, class) = (&pair.name, &pair.class);
        ensure!(
            *by_photo.entry(&pair.photo).or_insert(class) == class,
            "the photo of {name} has another class in an earlier row"
        );
        let Some(class) = class else { continue };
        let plain = class.nfkc().collect::<String>().to_lowercase();
        let key = plain.trim_end_matches('.').to_owned();
        let first = *spellings.entry(key).or_insert(class);
        ensure!(
            first == class,
            "the classes {first:?} and {class:?} differ only in spelling; make them the same, or plainly different"
        );
    }
    Ok(())
}

/// The places of the columns, and the rows under the header.
fn split(text: &str, delimiter: u8) -> Option<(Columns, Vec<StringRecord>)> {
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    // Ragged rows are allowed and the text is valid UTF-8, so no record can fail.
    let mut rows = reader.records().flatten();
    let columns = rows.find_map(|row| {
        let column = |name| row.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        Some(Columns {
            photo: column("photo")?,
            sketch: column("sketch")?,
            class: column("class"),
        })
    })?;
    Some((columns, rows.collect()))
}

/// The reader's own count stops short of the blank lines and the `\n` of a CRLF before a row.
fn line_of(row: &StringRecord, text: &str) -> usize {
    let start = row.position().map_or(0, |at| at.byte() as usize);
    let from_row = text[start..].trim_start_matches(['\r', '\n']);
    text[..text.len() - from_row.len()].lines().count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_beside_files(list: &str) -> Result<Vec<[String; 2]>> {
        let folder = tempfile::tempdir()?;
        std::fs::create_dir(folder.path().join("in"))?;
        for (name, text) in [("in/a.jpg", ""), ("b, é.png", ""), ("pairs.csv", list)] {
            std::fs::write(folder.path().join(name), text)?;
        }
        let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
        let pairs = read(&folder.path().join("pairs.csv"))?;
        let names = |pair: &Pair| [name(&pair.photo), name(&pair.sketch)];
        Ok(pairs.iter().map(names).collect())
    }

    #[test]
    fn a_spreadsheets_export_reads_like_a_clean_list() {
        for list in [
            "photo,sketch\nin/a.jpg,\"b, é.png\"\n",
            "\u{feff}Sketch;PHOTO;note\r\n;;\r\nb, é.png;in\\a.jpg;x\r\n\r\n",
            "Our pairs\n\nphoto \t sketch\nin/a.jpg\tb, é.png",
        ] {
            let pairs = read_beside_files(list).unwrap();
            assert_eq!(pairs, [["a.jpg", "b, é.png"]], "{list}");
        }
    }

    #[test]
    fn a_list_in_another_encoding_says_so() {
        let error = read_beside_files("photo,sketch\nin/a.jpg,\u{fffd}.png").unwrap_err();
        assert!(error.to_string().contains("not in UTF-8"));
    }

    #[test]
    fn a_slip_in_a_class_is_refused() {
        let check = |rows: [(&str, &str); 2]| {
            check_classes(&rows.map(|(photo, class)| Pair {
                name: "sketch".into(),
                photo: photo.into(),
                sketch: "sketch".into(),
                class: Some(class.into()),
            }))
        };
        assert!(check([("a", "café"), ("b", "café")]).is_ok());
        assert!(check([("a", "1.1"), ("b", "11")]).is_ok());
        assert!(check([("a", "boot"), ("a", "clog")]).is_err());
        for slip in ["Café", "café.", "cafe\u{301}", "ｃafé"] {
            assert!(check([("a", "café"), ("b", slip)]).is_err(), "{slip}");
        }
    }

    #[test]
    fn every_bad_row_is_named_by_line() {
        let list = "photo,sketch\r\ngone.jpg,in/a.jpg\r\n\r\nin/a.jpg,\r\n";
        let error = read_beside_files(list).unwrap_err().to_string();
        assert!(error.contains("line 2: cannot find"), "{error}");
        assert!(error.contains("gone.jpg"), "{error}");
        assert!(error.contains("line 4: no sketch is named"), "{error}");
    }
}
