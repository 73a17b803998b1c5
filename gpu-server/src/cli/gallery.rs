use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use sketchless_pictures::photo::list_folder;
use sketchless_service::{
    DataFolder, GalleryListing, GalleryRow, KeyId, KeyOptions, ListedPhoto, MAX_UPLOAD_BYTES,
    RequestError, Service, WhyLeftOut,
};
use sketchless_terminal::{counted, note};
use sketchless_training::datasets::files::create_empty_folder;

use super::erase;
use super::options::{Data, Output, Until};
use super::table::table;
use crate::http::{self, PublicUrl};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    output: Output,
}

/// GALLERY is a gallery's name, or `default` for the folder that `serve` was last given. PHOTO is a
/// photo's name or its id.
#[derive(clap::Subcommand)]
enum Action {
    /// List the galleries
    List,
    /// Make a gallery, empty or kept in step with a folder
    Create {
        name: String,
        folder: Option<PathBuf>,
    },
    /// Delete a gallery with its uploads, keys and recorded drawings, and leave its folder as it is
    Delete(erase::DeleteArgs),
    /// Tell a gallery where its folder now is
    Move { gallery: String, folder: PathBuf },
    /// Copy photos, or folders of them, into a gallery
    Add {
        gallery: String,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// List a gallery's photos
    Photos { gallery: String },
    /// List the files that could not be read, and the photos that are not shown
    LeftOut { gallery: String },
    /// Set the words that are shown in place of a photo's name; empty ones take them away
    Caption {
        gallery: String,
        photo: String,
        caption: String,
    },
    /// Delete a photo with its crops, thumbnails and vectors, and leave the folder as it is
    Remove {
        gallery: String,
        photo: String,
        /// Take out only this crop, from 0 for the largest
        #[arg(long, value_name = "N")]
        face: Option<usize>,
    },
    /// Bring back a folder's photo or the crops that were removed from one, or include a picture with no face
    Restore { gallery: String, photo: String },
    /// List the faces of every gallery that look most like one, with the ids that `erase` takes
    LookAlikes(erase::LookAlikeArgs),
    /// Erase one person's faces from every gallery, and print a receipt
    Erase(erase::EraseArgs),
    /// Print a link to the gallery with a search key, and its QR code
    Link {
        gallery: String,
        /// Where people reach the server
        #[arg(long, env = "SKETCHLESS_PUBLIC_URL", value_name = "URL")]
        public_url: PublicUrl,
        /// Show the names of files to whoever has the link
        #[arg(long)]
        names: bool,
        #[command(flatten)]
        until: Until,
    },
    /// List a gallery's search keys
    Keys { gallery: String },
    /// Make a search key for a program, which is told the names of files, and print it
    Key {
        gallery: String,
        /// Who has it, or where it is published
        #[arg(default_value = "")]
        label: String,
        #[command(flatten)]
        until: Until,
    },
    /// Revoke a search key by its number
    Revoke { gallery: String, id: KeyId },
    /// List the practice drawings that people have given
    Recordings { gallery: String },
    /// Write those as a drawings file with their portraits, into a new folder
    ExportRecordings { gallery: String, folder: PathBuf },
    /// Write the model that answers a gallery's searches, into a new folder
    ExportModel { gallery: String, folder: PathBuf },
    /// Copy the whole store into a new folder, which `--data` can name
    Backup { folder: PathBuf },
}

pub fn run(args: Args) -> Result<()> {
    let (action, data, output) = (args.action, args.data.folder()?, args.output);
    let may_begin = matches!(action, Action::Create { .. });
    ensure!(
        may_begin || data.has_store(),
        "{} holds no store; is --data the server's?",
        data.path().display()
    );
    let service = Service::for_command(data)?;
    service.expire_old_data()?;
    let named = |name: &str| service.gallery(name);
    match action {
        Action::List => list(&service, &output),
        Action::Create { name, folder } => {
            service.create_gallery(&name, folder.as_deref()).map(drop)
        }
        Action::Delete(args) => erase::delete_gallery(args, &service, &output),
        Action::LookAlikes(args) => erase::list_look_alikes(args, &service, &output),
        Action::Erase(args) => erase::erase(args, &service, &output),
        Action::Move { gallery, folder } => service.move_gallery(&named(&gallery)?, &folder),
        Action::Add { gallery, files } => add(&service, &named(&gallery)?, &files, &output),
        Action::Photos { gallery } => {
            let photos = service.photos(&named(&gallery)?, "", 0, usize::MAX)?;
            let row = |it: &ListedPhoto| {
                let faces = format!("faces: {}", it.faces.len());
                let caption = it.caption.clone().unwrap_or_default();
                [it.photo.clone(), faces, caption]
            };
            output.print(&photos, || table(photos.iter().map(row)))
        }
        Action::LeftOut { gallery } => {
            let left_out = service.left_out(&named(&gallery)?)?;
            let skipped = (left_out.skipped.iter())
                .map(|it| [it.file.clone(), it.reason.clone(), String::new()]);
            let photos = (left_out.photos.iter()).map(|it| {
                let reason = why_left_out(it.reason).into();
                [it.photo.clone(), reason, it.id.clone()]
            });
            output.print(&left_out, || table(skipped.chain(photos)))
        }
        Action::Caption {
            gallery,
            photo,
            caption,
        } => service.set_caption(&named(&gallery)?, &photo, &caption),
        Action::Remove {
            gallery,
            photo,
            face,
        } => {
            let gallery = named(&gallery)?;
            if let Some(face) = face {
                return service.remove_face(&gallery, &photo, face);
            }
            let recordings = counted(service.delete_photo(&gallery, &photo)?, "recorded drawing");
            note(format!("Removed {photo}, with {recordings}."));
            Ok(())
        }
        Action::Restore { gallery, photo } => service.restore_photo(&named(&gallery)?, &photo),
        Action::Link {
            gallery,
            public_url,
            names,
            until: Until { until },
        } => {
            let gallery = named(&gallery)?;
            let key = service.link_key(&gallery, &KeyOptions { names, until })?;
            let link = http::link(&public_url.to_string(), &gallery, &key)?;
            let code = http::qr_code(&link, std::io::stdout().is_terminal())?;
            output.print(&json!({"link": link}), || format!("{link}\n{code}"))
        }
        Action::Keys { gallery } => {
            let keys = service.keys(&named(&gallery)?)?;
            let rows = keys.iter().map(|key| {
                let names = match key.terms.names {
                    true => "file names".into(),
                    false => "no file names".into(),
                };
                let until = key.terms.until.iter().map(|day| format!("until {day}"));
                let (secret, label) = (key.secret.clone(), key.label.clone());
                [key.id.to_string(), secret, label, names, until.collect()]
            });
            output.print(&keys, || table(rows))
        }
        Action::Key {
            gallery,
            label,
            until: Until { until },
        } => {
            let key = service.create_key(
                &named(&gallery)?,
                &label,
                &KeyOptions { names: true, until },
            )?;
            output.print(&key, || key.secret.clone())
        }
        Action::Revoke { gallery, id: key } => service.revoke_key(&named(&gallery)?, key),
        Action::Recordings { gallery } => {
            let all = service.recordings(&named(&gallery)?, 0, usize::MAX)?;
            let rows = (all.iter()).map(|it| [it.id.to_string(), it.day.clone(), it.photo.clone()]);
            output.print(&all, || table(rows))
        }
        Action::ExportRecordings { gallery, folder } => {
            let gallery = named(&gallery)?.id;
            create_empty_folder(&folder)?;
            std::fs::create_dir(folder.join("photos"))?;
            service.export_recordings(gallery, |name, bytes| {
                Ok(std::fs::write(folder.join(name), bytes)?)
            })
        }
        Action::ExportModel { gallery, folder } => {
            let model = service.gallery_model(&named(&gallery)?)?;
            create_empty_folder(&folder)?;
            model.save(&folder)
        }
        Action::Backup { folder } => service.back_up(&DataFolder::at(Some(folder))?),
    }
}

fn list(service: &Service, output: &Output) -> Result<()> {
    let galleries = Vec::from_iter(service.galleries()?.into_iter().map(|it| it.listing));
    let row = |it: &GalleryListing| {
        let role = match (it.default, it.live) {
            (true, _) => "default",
            (false, true) => "",
            (false, false) => "not served",
        };
        [
            it.name.clone(),
            format!("photos: {}", it.photos),
            format!("skipped: {}", it.skipped),
            role.into(),
            (it.folder.iter().map(|it| it.to_string_lossy())).collect(),
        ]
    };
    output.print(&galleries, || table(galleries.iter().map(row)))
}

fn why_left_out(reason: WhyLeftOut) -> &'static str {
    match reason {
        WhyLeftOut::NoFace => "no face was found in it",
        WhyLeftOut::Deleted => "removed",
        WhyLeftOut::Erased => "its person was erased",
        WhyLeftOut::Missing => "it has left the folder",
    }
}

/// Goes on past a file that is no photo, and fails at the end.
fn add(service: &Service, gallery: &GalleryRow, paths: &[PathBuf], output: &Output) -> Result<()> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(list_folder(path)?.into_iter().map(|it| (it.name, it.path)));
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            files.push((name.into(), path.clone()));
        }
    }
    let mut added = Vec::new();
    for (name, path) in &files {
        match read_upload(path).and_then(|file| service.add_photo(gallery, name, &file)) {
            Ok(photo) => added.push(photo),
            Err(error) if error.is::<RequestError>() || error.is::<std::io::Error>() => {
                note(format!("Skipped {name}: {error:#}"))
            }
            Err(error) => return Err(error.context(format!("cannot store {name}"))),
        }
    }
    let rows = added.iter().map(|it| match it.duplicate {
        true => [it.photo.clone(), "was there already".into()],
        false => [it.photo.clone(), "added".into()],
    });
    output.print(&added, || table(rows))?;
    let (failed, total) = (files.len() - added.len(), files.len());
    ensure!(failed == 0, "{failed} of {total} files were not added");
    Ok(())
}

fn read_upload(path: &Path) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    std::fs::File::open(path)?
        .take(MAX_UPLOAD_BYTES as u64 + 1)
        .read_to_end(&mut file)?;
    Ok(file)
}
