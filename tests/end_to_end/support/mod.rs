pub mod browser;
pub mod disk;
mod driver;
pub mod server;
pub mod site;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use image::{DynamicImage, ImageFormat};
use serde_json::Value;
use sketchless_core::drawing::Drawing;
use tempfile::TempDir;

/// Only a hang should ever reach this.
pub const PATIENCE: Duration = Duration::from_secs(300);

pub fn sketchless() -> Command {
    binary("SKETCHLESS_TEST_BINARY")
}

/// The binary that `variable` names, with none of the caller's settings.
pub fn binary(variable: &str) -> Command {
    let path = std::env::var_os(variable)
        .unwrap_or_else(|| panic!("{variable} is not set; run scripts/test"));
    let mut command = Command::new(path);
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("SKETCHLESS_")) {
        command.env_remove(name);
    }
    command
}

/// Stdout, of a command that must succeed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stderr}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn stderr_of(command: &mut Command) -> String {
    String::from_utf8(command.output().unwrap().stderr).unwrap()
}

pub fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&succeed(command.arg("--json"))).unwrap()
}

/// Stderr, of a command that must end with an error and not a panic.
pub fn fail(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{stderr}");
    assert!(!stderr.contains("panicked"), "{stderr}");
    stderr
}

pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Reads JSON of a known shape, and panics at any other.
pub trait JsonExt {
    fn items(&self) -> std::slice::Iter<'_, Value>;
    fn text(&self) -> &str;
    fn number(&self) -> f64;
}

impl JsonExt for Value {
    fn items(&self) -> std::slice::Iter<'_, Value> {
        self.as_array().expect("an array").iter()
    }

    fn text(&self) -> &str {
        self.as_str().expect("a string")
    }

    fn number(&self) -> f64 {
        self.as_f64().expect("a number")
    }
}

#[track_caller]
pub fn assert_contains(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
    }
}

pub fn numbers(array: &Value) -> Vec<f64> {
    array.items().map(Value::number).collect()
}

pub fn photo_names(response: &Value) -> Vec<&str> {
    let matches = response["matches"].items();
    matches.map(|found| found["photo"].text()).collect()
}

/// The largest difference between two embeddings, in any one dimension.
pub fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs());
    gaps.fold(0.0, f64::max)
}

pub fn parse_drawing(json: &Value) -> Drawing {
    Drawing::from_json(&json.to_string()).unwrap()
}

pub fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Generated portraits in a folder of their own. Seed 0 gives those of the sample gallery.
pub struct Portraits(TempDir);

impl Portraits {
    pub fn new(seed: u64, count: usize) -> Self {
        let portraits = Self(tempfile::tempdir().unwrap());
        let mut sample = portraits.run(&format!("sample --seed {seed} --count {count} --out"));
        succeed(sample.arg(portraits.0.path()));
        portraits
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file_url(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display())
    }

    /// A command that runs in their folder.
    pub fn run(&self, arguments: &str) -> Command {
        let mut command = sketchless();
        command.current_dir(&self.0);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn succeed(&self, arguments: &str) -> String {
        succeed(&mut self.run(arguments))
    }

    pub fn json(&self, arguments: &str) -> Value {
        json_of(&mut self.run(arguments))
    }

    pub fn fail(&self, arguments: &str) -> String {
        fail(&mut self.run(arguments))
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn copy(&self, from: &str, to: &str) {
        std::fs::copy(self.path(from), self.path(to)).unwrap();
    }

    pub fn photo(&self, index: usize) -> Vec<u8> {
        std::fs::read(self.path("photos").join(Self::name(index))).unwrap()
    }

    /// Moves the photo of a portrait, or any other file of `photos`, to another name there.
    pub fn rename(&self, from: &str, to: &str) {
        let folder = self.path("photos");
        std::fs::rename(folder.join(from), folder.join(to)).unwrap();
    }

    /// A group photo, as a PNG.
    pub fn side_by_side(&self, indices: &[usize]) -> Vec<u8> {
        let mut group = image::RgbImage::new(384 * indices.len() as u32, 384);
        for (left, &index) in (0..).step_by(384).zip(indices) {
            let photo = image::load_from_memory(&self.photo(index)).unwrap();
            image::imageops::replace(&mut group, &photo.into_rgb8(), left, 0);
        }
        encoded(group, ImageFormat::Png)
    }

    pub fn drawings(&self) -> Vec<Value> {
        let lines = self.read("drawings.ndjson");
        lines.lines().map(|line| line.parse().unwrap()).collect()
    }

    /// The names of those with `value` in a column of `traits.csv`.
    pub fn having(&self, column: &str, value: &str) -> Vec<String> {
        let traits = self.read("traits.csv");
        let rows: Vec<Vec<_>> = traits.lines().map(|row| row.split(',').collect()).collect();
        let column = rows[0].iter().position(|name| *name == column).unwrap();
        let having = rows.iter().filter(|row| row[column] == value);
        having.map(|row| row[0].replace("photos/", "")).collect()
    }

    pub fn name(index: usize) -> String {
        format!("portrait-{:03}.png", index + 1)
    }
}

/// The same pixels in other bytes, as when a photo manager rewrites the tags.
pub fn retagged(file: &[u8], tag: usize) -> Vec<u8> {
    [file, format!("tags {tag}").as_bytes()].concat()
}

/// A JPEG that is `amount` steps smaller, brighter and more cropped.
pub fn edited(file: &[u8], amount: u32) -> Vec<u8> {
    let photo = image::load_from_memory(file).unwrap();
    let (width, height) = (photo.width() - 4 * amount, photo.height() - 2 * amount);
    let cropped = photo.crop_imm(4 * amount, 0, width, height);
    let brighter = cropped.brighten(3 * amount as i32);
    let smaller = brighter.thumbnail(width * 9 / 10, height);
    encoded(smaller.into_rgb8(), ImageFormat::Jpeg)
}

/// A PNG of a table, with no face in it.
pub fn screenshot_of_marks() -> Vec<u8> {
    let is_ink = |x: u32, y: u32| {
        x.is_multiple_of(90) || y.is_multiple_of(24) || (y % 24 > 14 && (x * y / 31) % 7 < 2)
    };
    let table = image::GrayImage::from_fn(540, 360, |x, y| {
        [if is_ink(x, y) { 40 } else { 250 }].into()
    });
    encoded(table, ImageFormat::Png)
}
