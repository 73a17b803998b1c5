-- Format 1 tied decisions to names and to bytes. They now belong to a photo, which may have many of both.
DROP VIEW photos;

CREATE TABLE photos (
  -- Random, since searchers see it.
  id INTEGER PRIMARY KEY,
  gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
  -- The name that its file last had.
  name TEXT NOT NULL,
  caption TEXT,
  is_deleted INTEGER NOT NULL DEFAULT 0,
  -- Deleted for its person's sake, and so kept out of every other gallery too.
  is_erased INTEGER NOT NULL DEFAULT 0,
  -- Shown whole, although no face was found in it.
  is_included INTEGER NOT NULL DEFAULT 0,
  -- Its file has gone or changed. `missing_since` is set once no other file has turned out to be it.
  is_absent INTEGER NOT NULL DEFAULT 0,
  missing_since INTEGER,
  -- A deleted content whose name it has, and of which format 1 kept nothing to compare it with.
  taken_for TEXT
);
CREATE INDEX photos_taken_for ON photos (taken_for) WHERE taken_for IS NOT NULL;
CREATE INDEX photos_by_gallery ON photos (gallery);
CREATE INDEX photos_not_shown ON photos (gallery) WHERE is_absent OR is_deleted;

-- Each set of bytes that a photo has had.
CREATE TABLE versions (
  content TEXT NOT NULL,
  gallery INTEGER NOT NULL,
  photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
  PRIMARY KEY (content, gallery)
) WITHOUT ROWID;
CREATE INDEX versions_by_photo ON versions (photo);

-- Hashes by which a picture is known after its tags are rewritten, or after an edit.
CREATE TABLE fingerprints (
  content TEXT PRIMARY KEY,
  pixels TEXT NOT NULL,
  whole BLOB NOT NULL,
  heads BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX fingerprints_by_pixels ON fingerprints (pixels);

CREATE TABLE removed_faces (
  photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
  content TEXT NOT NULL,
  framing TEXT NOT NULL,
  number INTEGER NOT NULL,
  is_erased INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (photo, content, framing, number)
) WITHOUT ROWID;

-- Tells a subfolder that was emptied from the mount point of a disk that is away.
CREATE TABLE subfolders (
  gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
  name TEXT NOT NULL,
  identity TEXT NOT NULL,
  PRIMARY KEY (gallery, name)
) WITHOUT ROWID;

INSERT INTO versions (content, gallery, photo)
SELECT content, gallery, random() & 0x7fffffffffffffff FROM (
  SELECT content, gallery FROM files WHERE content IS NOT NULL
  UNION SELECT content, gallery FROM captions
  UNION SELECT content, gallery FROM deleted
  UNION SELECT content, gallery FROM wrong_faces
  UNION SELECT content, gallery FROM recordings);

INSERT INTO photos (id, gallery, name, caption, is_deleted, is_included, is_absent)
SELECT photo, gallery,
  coalesce(
    (SELECT min(name) FROM files WHERE content = v.content AND gallery = v.gallery),
    (SELECT min(name) FROM deleted WHERE content = v.content AND gallery = v.gallery),
    (SELECT name FROM captions WHERE content = v.content AND gallery = v.gallery),
    (SELECT min(photo) FROM recordings WHERE content = v.content AND gallery = v.gallery),
    ''),
  (SELECT caption FROM captions WHERE content = v.content AND gallery = v.gallery),
  -- Format 1 also hid a file for its name alone.
  EXISTS (SELECT 1 FROM deleted WHERE content = v.content AND gallery = v.gallery)
    OR coalesce((SELECT min(deleted.name IS NOT NULL) FROM files LEFT JOIN deleted USING (gallery, name)
                 WHERE files.content = v.content AND files.gallery = v.gallery), 0),
  EXISTS (SELECT 1 FROM files WHERE content = v.content AND gallery = v.gallery AND stamp IS NULL),
  NOT EXISTS (SELECT 1 FROM files WHERE content = v.content AND gallery = v.gallery)
FROM versions AS v;

INSERT INTO removed_faces (photo, content, framing, number)
SELECT photo, content, framing, number FROM wrong_faces JOIN versions USING (content, gallery);

DROP TABLE captions;
DROP TABLE deleted;
DROP TABLE wrong_faces;

-- `portrait` is emptied while the photo is away, and `thumbnail` then says which crop it was.
ALTER TABLE recordings ADD thumbnail TEXT;
ALTER TABLE recordings ADD photo_id INTEGER REFERENCES photos ON DELETE CASCADE;
UPDATE recordings SET photo_id = (SELECT photo FROM versions WHERE content = recordings.content AND gallery = recordings.gallery);
DROP INDEX recordings_by_gallery;
ALTER TABLE recordings DROP content;
ALTER TABLE recordings DROP photo;
CREATE INDEX recordings_by_gallery ON recordings (gallery, bytes);
CREATE INDEX recordings_by_photo ON recordings (photo_id);

-- A whole picture that stands in for a face, where the framing is by face and none was found.
-- A whole picture touches the canvas's left or top exactly. Indexing checks each one again.
ALTER TABLE faces ADD is_faceless INTEGER NOT NULL DEFAULT 0;
UPDATE faces SET is_faceless = 1
WHERE model IN (SELECT id FROM models WHERE framing = 'face')
  AND zeroblob(4) IN (substr(place, 1, 4), substr(place, 5, 4));

CREATE INDEX faceless_pictures ON faces (content, model) WHERE is_faceless;

-- A face that every gallery has removed keeps its row, with an empty `thumbnail` and `embedding`.
CREATE TRIGGER thumbnails_go_with_removed_faces AFTER UPDATE OF thumbnail ON faces BEGIN
  DELETE FROM thumbnails
  WHERE id = old.thumbnail AND NOT EXISTS (SELECT 1 FROM faces WHERE thumbnail = old.thumbnail);
END;

ALTER TABLE keys ADD shows_names INTEGER NOT NULL DEFAULT 1;
-- The last day on which it works, as YYYY-MM-DD in the server's time zone.
ALTER TABLE keys ADD until TEXT;

-- When `serve` last had it as PHOTOS, in seconds since 1970.
ALTER TABLE galleries ADD served_at INTEGER NOT NULL DEFAULT 0;
UPDATE galleries SET served_at = unixepoch();

CREATE INDEX uploads_by_size ON uploads (length(bytes));

CREATE VIEW photo_files AS
SELECT files.gallery, files.name, stamp, content, photo, caption, is_deleted, is_included
FROM files CROSS JOIN versions USING (content, gallery) CROSS JOIN photos ON photos.id = photo
WHERE problem IS NULL;

-- Under another framing than the one that it was erased in, a face could be any part of its photo.
CREATE VIEW version_faces AS
SELECT versions.gallery, versions.photo, framing, faces.*,
  EXISTS (SELECT 1 FROM removed_faces AS removed WHERE removed.photo = versions.photo AND iif(
    removed.framing = models.framing,
    removed.content = faces.content AND removed.number = faces.number,
    removed.is_erased)) AS is_removed
FROM faces JOIN versions USING (content) JOIN models ON models.id = faces.model;
