use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;
use sketchless_core::protocol::FaceName;
use sketchless_lesson::{Form, Lesson, Settings};
use sketchless_service::{LessonRequest, LessonSource, Service, lesson_of_photos};
use sketchless_terminal::{counted, note};

use super::lesson_output::LessonOutput;
use super::options::{Data, Inference, Output, within};
use super::serve::SAMPLE;
use crate::web_files::{lesson_runtime, maker_page};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of photos, with its subfolders [default: a sample of generated portraits]
    photos: Option<PathBuf>,
    #[command(flatten)]
    out: LessonOutput,
    /// Export this gallery as it is curated, with its own model
    #[arg(long, value_name = "NAME", conflicts_with = "photos")]
    gallery: Option<String>,
    /// Put the gallery's captions into the lesson
    #[arg(long, requires = "gallery")]
    captions: bool,
    /// A photo to practise on, by its name or its id. Give it several times for several
    #[arg(long, value_name = "PHOTO")]
    portrait: Vec<String>,
    #[command(flatten)]
    settings: Settings,
    /// Write the page on which a teacher makes lessons from her own photos
    #[arg(long, conflicts_with_all = ["photos", "gallery", "portrait", "title", "mode", "memory"])]
    maker: bool,
    /// How many portraits the sample has
    #[arg(long, env = "SKETCHLESS_SAMPLE_SIZE", value_name = "N", default_value_t = 200, value_parser = within(1, 1_000_000))]
    sample_size: usize,
    #[command(flatten)]
    inference: Inference,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let form = args.out.checked_form()?;
    args.settings.check(!args.portrait.is_empty())?;
    let (files, faces) = if args.maker {
        ensure!(
            form == Form::OneFile,
            "the maker is one file, so give --out a name that ends in .html"
        );
        let page = maker_page(&args.inference.open_model()?)?;
        (vec![(String::new(), page.into())], 0)
    } else {
        if args.photos.is_some() || args.gallery.is_some() {
            note(
                "Whoever has this lesson has its faces. It cannot be recalled, and erasing a person later does not reach it.",
            );
        }
        let lesson = gather(&args, form)?;
        let faces = lesson.photos.iter().map(|photo| photo.faces.len()).sum();
        (lesson.write(&lesson_runtime(), form)?, faces)
    };
    args.out.write(&files, form)?;
    let (out, bytes) = (
        args.out.out.display().to_string(),
        files.iter().map(|it| it.1.len()).sum::<usize>(),
    );
    args.output
        .print(&json!({"out": out, "faces": faces, "bytes": bytes}), || {
            let what = match args.maker {
                true => "the lesson maker".into(),
                false => format!("a lesson of {}", counted(faces, "face")),
            };
            format!("Wrote {what} to {out} ({:.1} MB).", bytes as f32 / 1e6)
        })
}

fn gather(args: &Args, form: Form) -> Result<Lesson> {
    let largest_face = |photo: &String| FaceName {
        photo: photo.clone(),
        face: 0,
    };
    let request = LessonRequest {
        settings: args.settings.clone(),
        has_captions: args.captions,
        portraits: args.portrait.iter().map(largest_face).collect(),
        form,
    };
    let data = args.data.folder()?;
    if let Some(name) = &args.gallery {
        ensure!(
            data.has_store(),
            "{} holds no store; is --data the server's?",
            data.path().display()
        );
        let service = Service::for_command(data)?;
        return service.lesson(&service.gallery(name)?, request);
    }
    if let Some(folder) = args
        .photos
        .as_ref()
        .filter(|it| it.exists() && data.has_store())
    {
        Service::for_command(data)?.ensure_nothing_deleted_in(folder)?;
    }
    let source = (args.photos.as_deref()).map_or(
        LessonSource::Sample(SAMPLE, args.sample_size),
        LessonSource::Folder,
    );
    let start_engine = |model| args.inference.start_engine(model);
    lesson_of_photos(source, args.inference.open_model()?, start_engine, request)
}
