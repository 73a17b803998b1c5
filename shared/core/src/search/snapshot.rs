//! A gallery as it stands at one moment.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use super::likeness::Likeness;
use super::map;
use super::photos::{Face, Naming, Photos, ShownPhoto, skipping};
use crate::error::InputError;
use crate::ids::{PhotoId, ThumbnailId};
use crate::protocol::{FaceName, GalleryMap, GalleryPhoto, Portrait};

const PREVIEW_PHOTOS: usize = 12;
/// Past this many edited captions, cloning a snapshot is no longer quick.
const MOST_EDITED_CAPTIONS: usize = 1000;

/// Clones share the photos as they were loaded. Later edits are kept beside them, so an edit costs
/// the same in a gallery of any size.
#[derive(Clone)]
pub struct Snapshot {
    photos: Arc<Photos>,
    likeness: Arc<Likeness>,
    edited_captions: HashMap<usize, Option<String>>,
    hidden_faces: BTreeSet<usize>,
    /// The photos whose faces are all hidden.
    hidden_photos: BTreeSet<usize>,
    map: Arc<OnceLock<GalleryMap>>,
    thumbnail_url: fn(ThumbnailId) -> String,
}

impl Snapshot {
    /// Only the caller knows where a client can get a thumbnail, so it gives `thumbnail_url`.
    pub fn new(
        photos: Photos,
        likeness: Arc<Likeness>,
        thumbnail_url: fn(ThumbnailId) -> String,
    ) -> Self {
        Self {
            photos: Arc::new(photos.with_indexes()),
            likeness,
            edited_captions: HashMap::new(),
            hidden_faces: BTreeSet::new(),
            hidden_photos: BTreeSet::new(),
            map: Arc::default(),
            thumbnail_url,
        }
    }

    /// Takes a photo's present caption, and hides the faces that it no longer has. Returns false if
    /// it also has a face or a name that was not loaded, which only a new snapshot can show.
    pub fn apply_edit(&mut self, now: ShownPhoto) -> bool {
        let Some(photo) = self.photos.photo_with(now.id) else {
            return now.faces.is_empty();
        };
        let mut shown = 0;
        for face in self.photos.faces_of(photo) {
            let is_shown = now.faces.iter().any(|(it, _)| it == self.photos.face(face));
            shown += usize::from(is_shown);
            if set_member(&mut self.hidden_faces, face, !is_shown) {
                self.map = Arc::default();
            }
        }
        set_member(&mut self.hidden_photos, photo, shown == 0);
        self.edited_captions.insert(photo, now.caption);
        shown == now.faces.len() && (shown == 0 || now.name == self.photos.name_of(photo))
    }

    /// Whether it holds vectors of removed faces or many edits, which a new snapshot would be rid of.
    pub fn needs_compacting(&self) -> bool {
        !self.hidden_faces.is_empty() || self.edited_captions.len() > MOST_EDITED_CAPTIONS
    }

    /// The photos as they were loaded, without the edits.
    pub fn photos(&self) -> &Photos {
        &self.photos
    }

    pub fn count(&self) -> usize {
        self.photos.count() - self.hidden_photos.len()
    }

    pub fn preview(&self, naming: Naming) -> Vec<GalleryPhoto> {
        let places = (0..self.count()).step_by((self.count() / PREVIEW_PHOTOS).max(1));
        let describe = |place| self.describe(self.largest_face_at(place), naming);
        places.take(PREVIEW_PHOTOS).map(describe).collect()
    }

    /// The first call computes the map, and later calls reuse it.
    pub fn map(&self) -> &GalleryMap {
        self.map
            .get_or_init(|| map::of(&self.photos, &self.hidden_faces, self.thumbnail_url))
    }

    pub fn face_with(&self, thumbnail: ThumbnailId) -> Option<&Face> {
        let mut faces = self.photos.faces_with(thumbnail);
        Some(self.photos.face(faces.find(|&face| !self.hides(face))?))
    }

    pub fn face_named(
        &self,
        name: &FaceName,
        naming: Naming,
    ) -> Result<(PhotoId, &Face), InputError> {
        let face = self.find(name, naming).map_err(InputError::BadTarget)?;
        let id = self.photos.id_of(self.photos.photo_of(face));
        Ok((id, self.photos.face(face)))
    }

    pub fn portrait(&self, name: &FaceName, naming: Naming) -> Result<Portrait, InputError> {
        let face = self.find(name, naming).map_err(InputError::BadTarget)?;
        Ok(self.portrait_of(face, naming))
    }

    /// The largest face of the photo that `random` picks. The photo named `not` is picked only if
    /// there is no other.
    pub fn any_portrait(
        &self,
        random: usize,
        not: &str,
        naming: Naming,
    ) -> Result<Portrait, InputError> {
        let empty = || InputError::BadTarget("the gallery has no photos".into());
        let first = random.checked_rem(self.count()).ok_or_else(empty)?;
        let is_unwanted =
            self.photos.photo_named(not, naming) == Some(skipping(&self.hidden_photos, first));
        let place = (first + usize::from(is_unwanted)) % self.count();
        Ok(self.portrait_of(self.largest_face_at(place), naming))
    }

    pub(super) fn likeness(&self) -> &Likeness {
        &self.likeness
    }

    pub(super) fn hides(&self, face: usize) -> bool {
        self.hidden_faces.contains(&face)
    }

    pub(super) fn find(&self, name: &FaceName, naming: Naming) -> Result<usize, String> {
        let (FaceName { photo, face }, photos) = (name, &self.photos);
        let mut faces = (photos.photo_named(photo, naming)).map_or(0..0, |it| photos.faces_of(it));
        let found =
            faces.find(|&it| usize::from(photos.face(it).number) == *face && !self.hides(it));
        found.ok_or_else(|| format!("the gallery has no face {face} of {photo:?}"))
    }

    pub(super) fn describe(&self, face: usize, naming: Naming) -> GalleryPhoto {
        let photo = self.photos.photo_of(face);
        let edited = self.edited_captions.get(&photo).cloned();
        GalleryPhoto {
            photo: match naming {
                Naming::FileNames => self.photos.name_of(photo).into(),
                Naming::Ids => self.photos.id_of(photo).to_string(),
            },
            thumbnail: (self.thumbnail_url)(self.photos.face(face).thumbnail),
            caption: edited.unwrap_or_else(|| self.photos.caption_of(photo).cloned()),
        }
    }

    /// `place` counts only the photos that are shown.
    fn largest_face_at(&self, place: usize) -> usize {
        let mut faces = self.photos.faces_of(skipping(&self.hidden_photos, place));
        (faces.find(|&face| !self.hides(face))).expect("a photo that is shown has a face")
    }

    fn portrait_of(&self, face: usize, naming: Naming) -> Portrait {
        Portrait {
            shown: self.describe(face, naming),
            id: self.photos.id_of(self.photos.photo_of(face)).to_string(),
            face: self.photos.face(face).number.into(),
            place: self.photos.face(face).place,
        }
    }
}

/// Returns whether that changed the set.
fn set_member(set: &mut BTreeSet<usize>, value: usize, is_member: bool) -> bool {
    match is_member {
        true => set.insert(value),
        false => set.remove(&value),
    }
}
