//! A gallery's names, faces and embeddings in memory. A face is known by its place among all of them.

use std::collections::HashMap;
use std::fmt;
use std::num::ParseIntError;
use std::ops::Range;
use std::str::FromStr;

use sketchless_shared::embedding::Embedding;
use sketchless_shared::steering::FaceName;

use super::vectors::Vectors;

/// It follows from the JPEG's bytes, so a browser's cache is never wrong.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThumbnailId([u8; 16]);

impl ThumbnailId {
    pub fn of(jpeg: &[u8]) -> Self {
        Self(
            *blake3::hash(jpeg)
                .as_bytes()
                .first_chunk()
                .expect("a hash has 32 bytes"),
        )
    }

    pub fn url(self) -> String {
        format!("api/v1/thumbnails/{self}")
    }
}

impl fmt::Display for ThumbnailId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl FromStr for ThumbnailId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        u128::from_str_radix(text, 16).map(|number| Self(number.to_be_bytes()))
    }
}

/// It stays with a photo whatever its file is called, and tells nothing about it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhotoId(pub i64);

impl fmt::Display for PhotoId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for PhotoId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        i64::from_str_radix(text, 16).map(Self)
    }
}

/// How a searcher knows photos. The names of files are often those of the people in them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Naming {
    FileNames,
    Ids,
}

/// A photo that is framed whole counts as one face.
#[derive(Debug, Clone, Copy, Default)]
pub struct Face {
    /// Within its photo, from 0 for the largest. A face that was removed leaves a gap.
    pub number: u16,
    pub thumbnail: ThumbnailId,
    /// The thumbnail's left, top, right and bottom on the canvas.
    pub place: [f32; 4],
}

/// Packed, since a gallery may have a million.
#[derive(Default)]
pub struct Photos {
    ids: Vec<PhotoId>,
    by_id: Vec<u32>,
    names: String,
    /// For each photo, where its name and its faces end.
    ends: Vec<[u32; 2]>,
    captions: HashMap<usize, String>,
    faces: Vec<Face>,
    pub vectors: Vectors,
    by_thumbnail: Vec<u32>,
}

impl Photos {
    /// They must come in order of name. One without faces is left out.
    pub fn add(
        &mut self,
        id: PhotoId,
        name: &str,
        caption: Option<String>,
        faces: Vec<(Face, Embedding)>,
    ) {
        if faces.is_empty() {
            return;
        }
        for (face, embedding) in faces {
            self.faces.push(face);
            self.vectors.push(&embedding);
        }
        self.ids.push(id);
        self.captions
            .extend(caption.map(|caption| (self.ends.len(), caption)));
        self.names += name;
        self.ends
            .push([self.names.len(), self.faces.len()].map(|end| end as u32));
    }

    pub(super) fn finished(mut self) -> Self {
        self.by_thumbnail = (0..self.faces.len() as u32).collect();
        (self.by_thumbnail).sort_unstable_by_key(|&face| self.faces[face as usize].thumbnail);
        self.by_id = (0..self.ids.len() as u32).collect();
        (self.by_id).sort_unstable_by_key(|&photo| self.ids[photo as usize]);
        self
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn thumbnails(&self) -> impl Iterator<Item = ThumbnailId> + '_ {
        self.faces.iter().map(|face| face.thumbnail)
    }

    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    fn spans(&self, photo: usize) -> [Range<usize>; 2] {
        let starts = photo
            .checked_sub(1)
            .map_or([0; 2], |before| self.ends[before]);
        [0, 1].map(|part| starts[part] as usize..self.ends[photo][part] as usize)
    }

    fn name_of(&self, photo: usize) -> &str {
        let [name, _] = self.spans(photo);
        &self.names[name]
    }

    pub(super) fn faces_of(&self, photo: usize) -> Range<usize> {
        let [_, faces] = self.spans(photo);
        faces
    }

    pub(super) fn photo_of(&self, face: usize) -> usize {
        self.ends.partition_point(|&[_, end]| end as usize <= face)
    }

    pub(super) fn face(&self, face: usize) -> &Face {
        &self.faces[face]
    }

    pub(super) fn id_of(&self, face: usize) -> PhotoId {
        self.ids[self.photo_of(face)]
    }

    pub(super) fn name_and_caption(&self, face: usize, naming: Naming) -> (String, Option<String>) {
        let photo = self.photo_of(face);
        let name = match naming {
            Naming::FileNames => self.name_of(photo).into(),
            Naming::Ids => self.ids[photo].to_string(),
        };
        (name, self.captions.get(&photo).cloned())
    }

    pub(super) fn face_with(&self, thumbnail: ThumbnailId) -> Option<&Face> {
        let face = |place: &u32| &self.faces[*place as usize];
        let found =
            (self.by_thumbnail).binary_search_by_key(&thumbnail, |place| face(place).thumbnail);
        Some(face(&self.by_thumbnail[found.ok()?]))
    }

    /// An id always serves. A name serves only those who are told names, or they could guess them.
    pub(super) fn photo_named(&self, name: &str, naming: Naming) -> Option<usize> {
        let by_name = || {
            let compare =
                |&[_, end]: &[u32; 2]| self.name_of(self.photo_of(end as usize - 1)).cmp(name);
            self.ends.binary_search_by(compare).ok()
        };
        let by_id = || {
            let id_at = |&photo: &u32| self.ids[photo as usize];
            let place = self.by_id.binary_search_by_key(&name.parse().ok()?, id_at);
            Some(self.by_id[place.ok()?] as usize)
        };
        (naming == Naming::FileNames)
            .then(by_name)
            .flatten()
            .or_else(by_id)
    }

    pub(super) fn find(
        &self,
        FaceName { photo, face }: &FaceName,
        naming: Naming,
    ) -> Result<usize, String> {
        let mut faces =
            (self.photo_named(photo, naming)).map_or(0..0, |photo| self.faces_of(photo));
        let found = faces.find(|&place| usize::from(self.faces[place].number) == *face);
        found.ok_or_else(|| format!("the gallery has no face {face} of {photo:?}"))
    }
}
