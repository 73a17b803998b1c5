//! A gallery's names, faces and embeddings in memory. A face is known by its place among all of them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::vectors::{ExactVectors, Vectors};
use crate::embedding::Embedding;
use crate::ids::{PhotoId, ThumbnailId};

/// How a searcher knows photos. The names of files are often those of the people in them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Naming {
    FileNames,
    Ids,
}

/// A photo that is framed whole counts as one face.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Face {
    /// Within its photo, from 0 for the largest. A face that was removed leaves a gap.
    pub number: u16,
    pub thumbnail: ThumbnailId,
    /// The thumbnail's left, top, right and bottom on the canvas.
    pub place: [f32; 4],
}

/// A photo as searchers should see it.
#[derive(Clone, Default)]
pub struct ShownPhoto {
    pub id: PhotoId,
    pub name: String,
    pub caption: Option<String>,
    pub faces: Vec<(Face, Embedding)>,
}

/// The photos are packed into a few arrays, since a gallery may have a million.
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
    pub fn new(exact: impl ExactVectors + 'static) -> Self {
        Self {
            vectors: Vectors::new(exact),
            ..Self::default()
        }
    }

    /// Photos must be added in order of name. One without faces is left out.
    pub fn add(&mut self, photo: ShownPhoto) {
        if photo.faces.is_empty() {
            return;
        }
        for (face, embedding) in photo.faces {
            self.faces.push(face);
            self.vectors.push(&embedding);
        }
        self.ids.push(photo.id);
        if let Some(caption) = photo.caption {
            self.captions.insert(self.ends.len(), caption);
        }
        self.names += &photo.name;
        let ends = [self.names.len(), self.faces.len()];
        self.ends.push(ends.map(|end| end as u32));
    }

    pub(super) fn with_indexes(mut self) -> Self {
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
        let before = photo.checked_sub(1);
        let starts = before.map_or([0; 2], |before| self.ends[before]);
        [0, 1].map(|part| starts[part] as usize..self.ends[photo][part] as usize)
    }

    pub(super) fn name_of(&self, photo: usize) -> &str {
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

    pub(super) fn id_of(&self, photo: usize) -> PhotoId {
        self.ids[photo]
    }

    pub(super) fn caption_of(&self, photo: usize) -> Option<&String> {
        self.captions.get(&photo)
    }

    /// All the faces, in an order that does not depend on their photos' names.
    pub(super) fn in_order_of_thumbnail(&self) -> &[u32] {
        &self.by_thumbnail
    }

    /// There can be several such faces, since two photos can give the same thumbnail.
    pub(super) fn faces_with(&self, thumbnail: ThumbnailId) -> impl Iterator<Item = usize> + '_ {
        let own = |face: u32| self.faces[face as usize].thumbnail;
        let sorted = &self.by_thumbnail;
        let first = sorted.partition_point(|&face| own(face) < thumbnail);
        let alike = (sorted[first..].iter()).take_while(move |&&face| own(face) == thumbnail);
        alike.map(|&face| face as usize)
    }

    pub(super) fn photo_with(&self, id: PhotoId) -> Option<usize> {
        let id_of = |&photo: &u32| self.ids[photo as usize];
        let place = self.by_id.binary_search_by_key(&id, id_of).ok()?;
        Some(self.by_id[place] as usize)
    }

    /// Anyone may give an id. Only those who are told file names may give one, or the others could
    /// find names by guessing.
    pub(super) fn photo_named(&self, name: &str, naming: Naming) -> Option<usize> {
        let compare =
            |&[_, end]: &[u32; 2]| self.name_of(self.photo_of(end as usize - 1)).cmp(name);
        if naming == Naming::FileNames
            && let Ok(photo) = self.ends.binary_search_by(compare)
        {
            return Some(photo);
        }
        self.photo_with(name.parse().ok()?)
    }
}

/// Counts from 0 to `place`, skipping the `hidden` numbers, and returns the number reached.
pub(super) fn skipping(hidden: &BTreeSet<usize>, place: usize) -> usize {
    (hidden.iter()).fold(place, |place, &gap| place + usize::from(gap <= place))
}

/// One photo for each count of faces, which take their embeddings in turn.
#[cfg(test)]
pub(super) fn for_tests(
    embeddings: impl IntoIterator<Item = Embedding>,
    face_counts: &[u16],
) -> Photos {
    let (mut embeddings, mut photos) = (embeddings.into_iter(), Photos::default());
    for (id, &count) in (0..).zip(face_counts) {
        let faces = (0..count).map(|number| Face {
            number,
            ..Face::default()
        });
        let faces = faces.zip(embeddings.by_ref()).collect();
        photos.add(ShownPhoto {
            id: PhotoId(id),
            name: format!("{id:05}"),
            caption: None,
            faces,
        });
    }
    photos
}
