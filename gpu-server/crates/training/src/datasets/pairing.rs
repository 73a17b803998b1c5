//! Finds each sketch's photo by its name, as real sets spell them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use sketchless_pictures::photo::{self, PhotoFile};
use unicode_normalization::UnicodeNormalization;

use super::pair_list::Pair;

/// Words in a file's name that say what kind of file it is, and not whom it shows.
const GENERIC_WORDS: [&str; 15] = [
    "image", "images", "img", "photo", "photos", "pic", "picture", "pictures", "sketch",
    "sketches", "sk", "drawing", "drawings", "scan", "scans",
];

#[derive(Default)]
pub struct Pairing {
    pub pairs: Vec<Pair>,
    /// The name of each sketch that has no photo, and the reason.
    pub unmatched_sketches: Vec<(String, String)>,
    pub unmatched_photos: Vec<PhotoFile>,
}

impl Pairing {
    pub fn of(photo_folders: &[PathBuf], sketch_folders: &[PathBuf]) -> Result<Self> {
        let (mut photos, mut sketches) =
            (pictures_in(photo_folders)?, pictures_in(sketch_folders)?);
        // One folder may lie within the other.
        match sketch_folders.iter().any(|it| lies_in(it, photo_folders)) {
            true => remove_all(&mut photos, &sketches),
            false => remove_all(&mut sketches, &photos),
        }
        let index = Index::of(photos.iter().map(|photo| &*photo.name));
        let (mut pairing, mut paired) = (Self::default(), BTreeSet::new());
        for PhotoFile { name, path, .. } in sketches {
            match index.candidates(&name)[..] {
                [photo] => {
                    paired.insert(photo);
                    let photo = photos[photo].path.clone();
                    pairing.pairs.push(Pair {
                        name,
                        photo,
                        sketch: path,
                        class: None,
                    });
                }
                ref candidates => {
                    let names =
                        Vec::from_iter(candidates.iter().take(5).map(|&it| &*photos[it].name));
                    let reason = match names.is_empty() {
                        true => "no photo has its name".into(),
                        false => format!("it could be of {}", names.join(" or ")),
                    };
                    pairing.unmatched_sketches.push((name, reason));
                }
            }
        }
        let lone = (0..).zip(photos).filter(|(at, _)| !paired.contains(at));
        pairing.unmatched_photos = lone.map(|(_, photo)| photo).collect();
        Ok(pairing)
    }
}

fn pictures_in(folders: &[PathBuf]) -> Result<Vec<PhotoFile>> {
    let mut pictures = Vec::new();
    for folder in folders {
        for mut file in photo::list_folder(folder)? {
            if photo::is_picture(&file.path) {
                file.path = file.path.canonicalize()?;
                pictures.push(file);
            }
        }
    }
    Ok(pictures)
}

fn lies_in(inner: &Path, outer: &[PathBuf]) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_default();
    outer.iter().any(|it| real(inner).starts_with(real(it)))
}

fn remove_all(files: &mut Vec<PhotoFile>, others: &[PhotoFile]) {
    let others: BTreeSet<_> = others.iter().map(|file| &file.path).collect();
    files.retain(|file| !others.contains(&file.path));
}

/// A name's runs of letters and its numbers, without case, leading zeros or [`GENERIC_WORDS`].
fn words(text: &str) -> Vec<String> {
    let characters: Vec<_> = text.chars().collect();
    let runs = characters.chunk_by(|a, b| {
        (a.is_numeric(), a.is_alphabetic()) == (b.is_numeric(), b.is_alphabetic())
    });
    let word = |run: &[char]| {
        let start = run.iter().position(|&digit| digit != '0');
        String::from_iter(&run[start.unwrap_or(run.len() - 1)..])
    };
    runs.filter(|run| run[0].is_alphanumeric())
        .map(word)
        .filter(|word| !GENERIC_WORDS.contains(&&**word))
        .collect()
}

/// The folders' words, and the file's name without its extension.
fn parts(name: &str) -> (Vec<String>, String) {
    let name = name.nfc().collect::<String>().to_lowercase();
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", &name));
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    (words(folders), stem.into())
}

#[derive(Default)]
struct Index {
    folders: Vec<Vec<String>>,
    by_stem: HashMap<String, Vec<usize>>,
    by_words: HashMap<Vec<String>, Vec<usize>>,
}

impl Index {
    fn of<'a>(photos: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self::default();
        for (place, (folders, stem)) in photos.map(parts).enumerate() {
            index.folders.push(folders);
            index.by_words.entry(words(&stem)).or_default().push(place);
            index.by_stem.entry(stem).or_default().push(place);
        }
        index
    }

    /// The photos that match the sketch's name, by the strictest reading of it that matches any.
    fn candidates(&self, sketch: &str) -> Vec<usize> {
        let (folders, stem) = parts(sketch);
        let mut own = words(&stem);
        let mut readings = Vec::new();
        // CUHK ends a sketch's name in `-sz1`, and writes `F2-005` for the photo `f-005`.
        if own.len() > 3 && own[own.len() - 2] == "sz" {
            own.truncate(own.len() - 2);
            readings.push(own.clone());
            readings.extend((own[1] == "2").then(|| [&own[..1], &own[2..]].concat()));
        } else {
            readings.push(own.clone());
            // One of several sketches: `003-2`, `003b` or `ada (2)`.
            let is_counter = |last: &mut String| {
                last.len() == 1 || last.len() == 2 && last.parse::<u8>().is_ok()
            };
            readings.extend(own.pop_if(is_counter).map(|_| own));
        }
        let by_words = readings
            .iter()
            .filter(|words| !words.is_empty())
            .filter_map(|words| self.by_words.get(words));
        let fitting = |photos: &Vec<usize>| {
            let within = |fits: &dyn Fn(&Vec<String>) -> bool| -> Vec<_> {
                let photos = photos.iter().copied();
                photos.filter(|&photo| fits(&self.folders[photo])).collect()
            };
            let alike = within(&|other| *other == folders && !folders.is_empty());
            if alike.is_empty() {
                within(&|other| other.is_empty() || folders.is_empty())
            } else {
                alike
            }
        };
        let by_stem = self.by_stem.get(&stem).into_iter();
        let mut found = by_stem.chain(by_words).map(fitting);
        found.find(|photos| !photos.is_empty()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(photos: &[&'static str], sketch: &str) -> Vec<&'static str> {
        let candidates = Index::of(photos.iter().copied()).candidates(sketch);
        candidates.into_iter().map(|photo| photos[photo]).collect()
    }

    #[test]
    fn names_are_matched_as_real_sets_spell_them() {
        let photos = [
            "image0001.JPG",
            "f-005-01.jpg",
            "f1-005-01.jpg",
            "m-005-01.jpg",
            "003.jpg",
            "003-1.jpg",
            "Zoë.png",
            "photo1/image0007.jpg",
            "photo3/image0007.jpg",
            "12.png",
            "012.png",
        ];
        for (sketch, photo) in [
            ("sketch0001.png", 0),
            ("F2-005-01-sz1.jpg", 1),
            ("f1-005-01-sz1.jpg", 2),
            ("M2-005-01-sz1.jpg", 3),
            ("003-2.jpg", 4),
            ("by Ada/003b.png", 4),
            ("003-1.png", 5),
            ("ZOE\u{308}_sketch (2).jpeg", 6),
            ("sketch3/sketch0007.png", 8),
            ("012.jpg", 10),
        ] {
            assert_eq!(found(&photos, sketch), [photos[photo]], "{sketch}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        let photos = [
            "a/7.jpg",
            "b/7.jpg",
            "ada.jpg",
            "ada.png",
            "bo.jpg",
            "f-005-01.jpg",
            "class.jpg",
        ];
        assert_eq!(found(&photos, "sketch7.png"), photos[..2]);
        assert_eq!(found(&photos, "ada-1.png"), photos[2..4]);
        for lone in [
            "c/7.png",
            "bo-smith.png",
            "f-005-02-sz1.jpg",
            "class-2019.png",
            "sketch.png",
        ] {
            assert_eq!(found(&photos, lone), [""; 0], "{lone}");
        }
    }
}
