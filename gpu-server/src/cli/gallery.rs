use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::erase;
use super::options::{Data, Output, Until};
use super::table::table;
use crate::data::create_empty_folder;
use crate::http::{self, PublicUrl};
use crate::photo::list_folder;
use crate::store::{DataFolder, GalleryRow, KeyId, KeyTerms, MAX_UPLOAD_BYTES, Refused, Store};
use crate::terminal::{counted, note};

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

pub fn run(
    Args {
        action,
        data,
        output,
    }: Args,
) -> Result<()> {
    let data = data.folder()?;
    let may_begin = matches!(action, Action::Create { .. });
    ensure!(
        may_begin || data.has_store(),
        "{} holds no store; is --data the server's?",
        data.path().display()
    );
    let store = Store::open(&data)?;
    store.lapse()?;
    let id = |name: &str| store.gallery(name).map(|gallery| gallery.id);
    match action {
        Action::List => list(&store, &output),
        Action::Create { name, folder } => {
            let folder = folder
                .map(|folder| data.photo_folder(&folder))
                .transpose()?;
            store.create_gallery(&name, folder.as_deref()).map(drop)
        }
        Action::Delete(args) => erase::delete_gallery(args, &store, &data, &output),
        Action::LookAlikes(args) => erase::list_look_alikes(args, &store, &output),
        Action::Erase(args) => erase::erase(args, &store, &output),
        Action::Move { gallery, folder } => {
            store.move_gallery(&store.gallery(&gallery)?, &data.photo_folder(&folder)?)
        }
        Action::Add { gallery, files } => add(&store, &store.gallery(&gallery)?, &files, &output),
        Action::Photos { gallery } => {
            let photos = store.list_photos(&store.gallery(&gallery)?, "", 0, usize::MAX)?;
            let row = |it: &crate::store::ListedPhoto| {
                [
                    it.photo.clone(),
                    format!("faces: {}", it.faces.len()),
                    it.caption.clone().unwrap_or_default(),
                ]
            };
            output.print(&photos, || table(photos.iter().map(row)))
        }
        Action::LeftOut { gallery } => {
            let left_out = store.left_out(&store.gallery(&gallery)?)?;
            let skipped = (left_out.skipped.iter())
                .map(|it| [it.file.clone(), it.reason.clone(), String::new()]);
            let photos = (left_out.photos.iter())
                .map(|it| [it.photo.clone(), it.reason.words().into(), it.id.clone()]);
            output.print(&left_out, || table(skipped.chain(photos)))
        }
        Action::Caption {
            gallery,
            photo,
            caption,
        } => store.set_caption(id(&gallery)?, &photo, &caption),
        Action::Remove {
            gallery,
            photo,
            face: None,
        } => {
            let recordings = store.delete_photo(id(&gallery)?, &photo)?;
            note(format!(
                "Removed {photo}, with {}.",
                counted(recordings, "recorded drawing")
            ));
            Ok(())
        }
        Action::Remove {
            gallery,
            photo,
            face: Some(face),
        } => store.remove_face(&store.gallery(&gallery)?, &photo, face),
        Action::Restore { gallery, photo } => store.restore_photo(id(&gallery)?, &photo),
        Action::Link {
            gallery,
            public_url,
            names,
            until: Until { until },
        } => {
            let gallery = store.gallery(&gallery)?;
            let link = http::link(
                &public_url.to_string(),
                &gallery,
                &store.link_key(gallery.id, &KeyTerms { names, until })?,
            )?;
            let code = http::qr_code(&link, std::io::stdout().is_terminal())?;
            output.print(&json!({"link": link}), || format!("{link}\n{code}"))
        }
        Action::Keys { gallery } => {
            let keys = store.keys(id(&gallery)?)?;
            let rows = keys.iter().map(|key| {
                let names = if key.terms.names {
                    "file names"
                } else {
                    "no file names"
                };
                let until = key
                    .terms
                    .until
                    .iter()
                    .map(|day| format!("until {day}"))
                    .collect();
                [
                    key.id.to_string(),
                    key.secret.clone(),
                    key.label.clone(),
                    names.into(),
                    until,
                ]
            });
            output.print(&keys, || table(rows))
        }
        Action::Key {
            gallery,
            label,
            until: Until { until },
        } => {
            let key = store.create_key(id(&gallery)?, &label, &KeyTerms { names: true, until })?;
            output.print(&key, || key.secret.clone())
        }
        Action::Revoke { gallery, id: key } => store.revoke_key(id(&gallery)?, key),
        Action::Recordings { gallery } => {
            let all = store.recordings(id(&gallery)?, 0, usize::MAX)?;
            output.print(&all, || {
                table(
                    all.iter()
                        .map(|it| [it.id.to_string(), it.day.clone(), it.photo.clone()]),
                )
            })
        }
        Action::ExportRecordings { gallery, folder } => {
            let gallery = id(&gallery)?;
            create_empty_folder(&folder)?;
            std::fs::create_dir(folder.join("photos"))?;
            store.export_recordings(gallery, |name, bytes| {
                Ok(std::fs::write(folder.join(name), bytes)?)
            })
        }
        Action::ExportModel { gallery, folder } => {
            let model = store.model(
                store
                    .gallery(&gallery)?
                    .answering_model()
                    .context("the gallery has not been indexed")?,
            )?;
            create_empty_folder(&folder)?;
            model.save(&folder)
        }
        Action::Backup { folder } => store.back_up(&DataFolder::at(Some(folder))?),
    }
}

fn list(store: &Store, output: &Output) -> Result<()> {
    let (mut described, mut rows) = (Vec::new(), Vec::new());
    for gallery in store.galleries()? {
        let (photos, skipped) = (
            store.count_photos(gallery.id)?.0,
            store.count_skipped(gallery.id)?,
        );
        described.push(json!({
            "name": gallery.name, "folder": gallery.folder(), "default": gallery.is_default,
            "live": gallery.is_live, "photos": photos, "skipped": skipped,
        }));
        let role = match (gallery.is_default, gallery.is_live) {
            (true, _) => "default",
            (false, true) => "",
            (false, false) => "not served",
        };
        let folder = gallery
            .folder()
            .map(|folder| folder.display().to_string())
            .unwrap_or_default();
        rows.push([
            gallery.name,
            format!("photos: {photos}"),
            format!("skipped: {skipped}"),
            role.into(),
            folder,
        ]);
    }
    output.print(&described, || table(rows))
}

/// Goes on past a file that is no photo, and fails at the end.
fn add(store: &Store, gallery: &GalleryRow, paths: &[PathBuf], output: &Output) -> Result<()> {
    let mut files = Vec::new();
    for path in paths {
        match path.is_dir() {
            true => files.extend(
                list_folder(path)?
                    .into_iter()
                    .map(|file| (file.name, file.path)),
            ),
            false => files.push((
                path.file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                path.clone(),
            )),
        }
    }
    let mut added = Vec::new();
    for (name, path) in &files {
        match read_upload(path).and_then(|file| store.add_photo(gallery, name, &file)) {
            Ok(photo) => added.push(photo),
            Err(error) if error.is::<Refused>() || error.is::<std::io::Error>() => {
                note(format!("Skipped {name}: {error:#}"))
            }
            Err(error) => return Err(error.context(format!("cannot store {name}"))),
        }
    }
    let rows = added.iter().map(|it| {
        [
            it.photo.clone(),
            if it.duplicate {
                "was there already"
            } else {
                "added"
            }
            .into(),
        ]
    });
    output.print(&added, || table(rows))?;
    ensure!(
        added.len() == files.len(),
        "{} of {} files were not added",
        files.len() - added.len(),
        files.len()
    );
    Ok(())
}

fn read_upload(path: &Path) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    std::fs::File::open(path)?
        .take(MAX_UPLOAD_BYTES as u64 + 1)
        .read_to_end(&mut file)?;
    Ok(file)
}
