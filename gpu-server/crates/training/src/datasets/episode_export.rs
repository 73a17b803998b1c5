//! Writes episodes as files.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, GrayImage, Luma, imageops};
use rayon::prelude::*;
use sketchless_core::model_input::FRAMES;
use sketchless_core::random::random;
use sketchless_pictures::episode::Episode;
use sketchless_pictures::sketch::SIDE;
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_portraits::hand;
use sketchless_terminal::progress_bar;

use super::cases::Case;
use super::drawings_file;
use super::files::spreadsheet_text;
use super::grouping::group_by;

const SHEET_COLUMNS: u32 = 10;
const SHEET_RULE: u32 = 2;
const FREEHAND_LINES: usize = 40;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Form {
    /// A folder of 70 PNG files
    Frames,
    /// One PNG file with all the frames
    Sheet,
    /// A GIF file
    Animation,
    /// A drawings file of the sketches' lines as pen strokes, in their places
    Traced,
    /// The same with only the strongest lines, and with size, place and proportions somewhat wrong
    Freehand,
}

/// Numbers the episodes in the order of `cases`. A form that names the photos also copies them.
pub fn write_all(cases: &[Case], form: Form, order: StrokeOrder, out: &Path) -> Result<()> {
    if let Form::Traced | Form::Freehand = form {
        return write_drawings(cases, form == Form::Freehand, order, out);
    }
    let folder = out.join("episodes");
    fs::create_dir_all(&folder)?;
    let progress = progress_bar("Writing episodes", cases.len());
    cases.par_iter().enumerate().try_for_each(|(place, case)| {
        progress.inc(1);
        write_one(&case.episode, form, &folder.join(numbered(place)))
    })?;
    if form == Form::Frames {
        write_pair_lists(cases, out)?;
    }
    Ok(())
}

/// `stem` becomes a folder, or gains an extension.
pub fn write_one(episode: &Episode, form: Form, stem: &Path) -> Result<()> {
    let write = match form {
        Form::Frames => write_frames,
        Form::Sheet => write_sheet,
        Form::Animation => write_animation,
        Form::Traced | Form::Freehand => bail!("a drawings file names photos, so give a pair list"),
    };
    let frames = (1..=FRAMES).map(|number| Ok(episode.page(number)?.0));
    write(frames.collect::<Result<_>>()?, stem)
        .with_context(|| format!("cannot write {}", stem.display()))
}

fn numbered(place: usize) -> String {
    format!("{:04}", place + 1)
}

/// Returns the copy's name.
fn copy(file: &Path, folder: &str, place: usize, out: &Path) -> Result<String> {
    let name = Path::new(&numbered(place)).with_extension(file.extension().unwrap_or_default());
    let copy = format!("{folder}/{}", name.display());
    fs::create_dir_all(out.join(folder))?;
    fs::copy(file, out.join(&copy)).with_context(|| format!("cannot copy {}", file.display()))?;
    Ok(copy)
}

/// Copies each photo once, and returns the name of each case's copy.
fn copy_photos(cases: &[Case], out: &Path) -> Result<Vec<String>> {
    let mut copies = vec![String::new(); cases.len()];
    for (photo, places) in group_by(0..cases.len(), |&place| &cases[place].photo) {
        let name = copy(photo, "photos", places[0], out)?;
        for place in places {
            copies[place].clone_from(&name);
        }
    }
    Ok(copies)
}

/// Writes one pair list of the episodes, and one of the finished sketches, which show more than a
/// last frame does.
fn write_pair_lists(cases: &[Case], out: &Path) -> Result<()> {
    let photos = copy_photos(cases, out)?;
    let write = |name: &str, sketch: &dyn Fn(usize) -> Result<String>| {
        let mut list = csv::Writer::from_path(out.join(name))?;
        list.write_record(["photo", "sketch", "class", "source"])?;
        for (place, (case, photo)) in cases.iter().zip(&photos).enumerate() {
            list.write_record([
                photo,
                &sketch(place)?,
                &spreadsheet_text(case.class.as_deref().unwrap_or_default()),
                &spreadsheet_text(&case.name),
            ])?;
        }
        anyhow::Ok(list.flush()?)
    };
    let folder = |place| Ok(format!("episodes/{}", numbered(place)));
    write("pairs.csv", &folder)?;
    write("finished.csv", &|place| match &cases[place].episode {
        Episode::Pencil(pencil) => copy(pencil.finished_file(), "sketches", place, out),
        Episode::Pen(_) => folder(place),
    })
}

fn write_drawings(cases: &[Case], freehand: bool, order: StrokeOrder, out: &Path) -> Result<()> {
    let mut lines = String::new();
    for ((case, copy), stream) in cases.iter().zip(copy_photos(cases, out)?).zip(0..) {
        let mut random = random(0, stream);
        let mut drawing = match &case.episode {
            Episode::Pen(drawing) => drawing.clone(),
            Episode::Pencil(pencil) => pencil.sketch.traced.clone(),
        };
        if freehand {
            hand::leave_out_faint_lines(&mut drawing, FREEHAND_LINES, &mut random);
            hand::draw_freehand(&mut drawing, &mut random);
        }
        order.reorder(&mut drawing, &mut random);
        lines += &drawings_file::line(copy, &drawing)?;
    }
    Ok(fs::write(out.join("drawings.ndjson"), lines)?)
}

fn write_frames(frames: Vec<GrayImage>, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for (number, frame) in (1..).zip(frames) {
        frame.save(folder.join(format!("{number:02}.png")))?;
    }
    Ok(())
}

fn write_sheet(frames: Vec<GrayImage>, stem: &Path) -> Result<()> {
    let pitch = SIDE + SHEET_RULE;
    let rows = (frames.len() as u32).div_ceil(SHEET_COLUMNS);
    let [width, height] = [SHEET_COLUMNS, rows].map(|count| count * pitch - SHEET_RULE);
    let mut sheet = GrayImage::from_pixel(width, height, Luma([200]));
    for (place, frame) in (0..).zip(frames) {
        let [x, y] = [place % SHEET_COLUMNS, place / SHEET_COLUMNS].map(|cell| cell * pitch);
        imageops::replace(&mut sheet, &frame, x.into(), y.into());
    }
    Ok(sheet.save(stem.with_extension("png"))?)
}

fn write_animation(frames: Vec<GrayImage>, stem: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(stem.with_extension("gif"))?);
    let mut gif = GifEncoder::new(&mut file);
    gif.set_repeat(Repeat::Infinite)?;
    for (number, frame) in (1..).zip(frames) {
        let delay = Delay::from_numer_denom_ms(if number == FRAMES { 2000 } else { 100 }, 1);
        let pixels = DynamicImage::from(frame).into_rgba8();
        gif.encode_frame(image::Frame::from_parts(pixels, 0, 0, delay))?;
    }
    drop(gif);
    Ok(file.flush()?)
}
