//! Where `export` writes. What is there stays whole until all that replaces it has been written.

use std::fs;
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, bail, ensure};
use sketchless_lesson::{Form, LessonFile};

#[derive(clap::Args)]
pub struct LessonOutput {
    /// NAME.html for one file, NAME.zip for a SCORM package, or NAME/ for a folder
    #[arg(long, value_name = "PATH")]
    pub out: PathBuf,
    /// Replace the file, or the lesson's folder, if there is one
    #[arg(long)]
    force: bool,
}

impl LessonOutput {
    /// Finds every reason to refuse before the slow work begins.
    pub fn checked_form(&self) -> Result<Form> {
        let (out, shown) = (&self.out, self.out.display());
        let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
        let form = match extension.to_str() {
            _ if out.is_dir() || out.to_string_lossy().ends_with(is_separator) => Form::Folder,
            Some("html" | "htm") => Form::OneFile,
            Some("zip") => Form::Package,
            _ => bail!(
                "--out must end in .html for one file, in .zip for a SCORM package, or in a slash for a folder"
            ),
        };
        ensure!(
            self.parent().is_dir(),
            "there is no folder {}",
            self.parent().display()
        );
        ensure!(
            out.is_dir() || form != Form::Folder || !self.target().exists(),
            "{shown} is a file"
        );
        let names = |folder: &Path| {
            Vec::from_iter(
                fs::read_dir(folder)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|it| it.file_name()),
            )
        };
        let (own, faces) = (names(out), names(&out.join("faces")));
        let is_lesson = own.len() == 2
            && out.join("index.html").is_file()
            && !faces.is_empty()
            && faces
                .iter()
                .all(|it| Path::new(it).extension() == Some("js".as_ref()));
        ensure!(
            own.is_empty() || is_lesson,
            "{shown} holds other files; name a new folder"
        );
        ensure!(
            self.force || !is_lesson && !out.is_file(),
            "{shown} exists; give --force to replace it, or another name"
        );
        Ok(form)
    }

    pub fn write(&self, files: &[LessonFile], form: Form) -> Result<()> {
        self.checked_form()?;
        let write = || {
            let scratch = tempfile::tempdir_in(self.parent())?;
            let (new, old) = (scratch.path().join("new"), scratch.path().join("old"));
            if form != Form::Folder {
                fs::write(&new, &files[0].1)?;
                return fs::rename(new, self.target());
            }
            fs::create_dir_all(new.join("faces"))?;
            files
                .iter()
                .try_for_each(|(name, bytes)| fs::write(new.join(name), bytes))?;
            fs::create_dir_all(self.target())?;
            // The old faces go, since some may have been deleted from the gallery.
            if self.out.join("faces").exists() {
                fs::rename(self.out.join("faces"), old)?;
            }
            ["faces", "index.html"]
                .into_iter()
                .try_for_each(|name| fs::rename(new.join(name), self.out.join(name)))
        };
        write().with_context(|| format!("cannot write {}", self.out.display()))
    }

    /// Without any slash at its end.
    fn target(&self) -> &Path {
        self.out.components().as_path()
    }

    fn parent(&self) -> &Path {
        let parent = self.out.parent().filter(|it| !it.as_os_str().is_empty());
        parent.unwrap_or(Path::new("."))
    }
}
