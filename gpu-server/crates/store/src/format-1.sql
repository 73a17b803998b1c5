-- `id` is a hash of the weights and the framing. Embeddings of two models are never compared.
CREATE TABLE models (
  id TEXT PRIMARY KEY,
  framing TEXT NOT NULL,
  card BLOB NOT NULL,
  weights BLOB NOT NULL
);

CREATE TABLE galleries (
  -- Never used again, so nothing that was granted for one gallery can open a later one.
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  folder TEXT,
  sample_size INTEGER,
  -- Made by `serve PHOTOS`, and searched only while it is that command's gallery.
  is_served INTEGER NOT NULL DEFAULT 0,
  is_default INTEGER NOT NULL DEFAULT 0,
  -- The model that has been through all its photos, and the one that it should have.
  model TEXT REFERENCES models,
  wanted_model TEXT REFERENCES models,
  -- One that was trained here, in place of the server's own, which was then `chosen_over`.
  chosen_model TEXT REFERENCES models,
  chosen_over TEXT,
  -- What `chosen_model` was before the last switch, if there has been one.
  previous_model TEXT REFERENCES models,
  can_roll_back INTEGER NOT NULL DEFAULT 0,
  is_recording INTEGER NOT NULL DEFAULT 0,
  -- Counts what administrators have changed, so that a running server notices.
  edits INTEGER NOT NULL DEFAULT 0
);

-- `content` is a hash of the bytes. `stamp` changes when they may have, and an upload has none.
CREATE TABLE files (
  gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
  name TEXT NOT NULL,
  stamp TEXT,
  content TEXT,
  problem TEXT,
  PRIMARY KEY (gallery, name)
) WITHOUT ROWID;
CREATE INDEX files_by_content ON files (content, gallery);

CREATE TABLE uploads (content TEXT PRIMARY KEY, bytes BLOB NOT NULL);

-- `place` and `embedding` are little-endian 32-bit floats.
CREATE TABLE faces (
  content TEXT NOT NULL,
  model TEXT NOT NULL REFERENCES models,
  number INTEGER NOT NULL,
  thumbnail TEXT NOT NULL,
  place BLOB NOT NULL,
  embedding BLOB NOT NULL,
  UNIQUE (content, model, number)
);
CREATE INDEX faces_by_thumbnail ON faces (thumbnail);

CREATE TABLE thumbnails (id TEXT PRIMARY KEY, jpeg BLOB NOT NULL);

CREATE TRIGGER thumbnails_go_with_their_faces AFTER DELETE ON faces BEGIN
  DELETE FROM thumbnails
  WHERE id = old.thumbnail AND NOT EXISTS (SELECT 1 FROM faces WHERE thumbnail = old.thumbnail);
END;

-- These three are what administrators decided. They outlast a file that is away for a while.
CREATE TABLE captions (
  gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
  content TEXT NOT NULL,
  name TEXT NOT NULL,
  caption TEXT NOT NULL,
  PRIMARY KEY (gallery, content)
) WITHOUT ROWID;
CREATE INDEX captions_by_name ON captions (gallery, name);

CREATE TABLE wrong_faces (
  gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
  content TEXT NOT NULL,
  framing TEXT NOT NULL,
  number INTEGER NOT NULL,
  PRIMARY KEY (gallery, content, framing, number)
) WITHOUT ROWID;

-- A deleted photo stays out when it is renamed, and when a photo manager rewrites its tags.
CREATE TABLE deleted (
  gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
  name TEXT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (gallery, name)
) WITHOUT ROWID;
CREATE INDEX deleted_by_content ON deleted (gallery, content);

CREATE VIEW photos AS
SELECT gallery, name, content FROM files
WHERE content IS NOT NULL AND problem IS NULL
  AND NOT EXISTS (SELECT 1 FROM deleted WHERE gallery = files.gallery AND name = files.name)
  AND NOT EXISTS (SELECT 1 FROM deleted WHERE gallery = files.gallery AND content = files.content);

CREATE TABLE keys (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
  secret TEXT NOT NULL,
  label TEXT NOT NULL
);

-- `settings` and `progress` are JSON. An unfinished job has a folder, which is named by its id.
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  gallery INTEGER NOT NULL UNIQUE REFERENCES galleries ON DELETE CASCADE,
  state TEXT NOT NULL,
  settings TEXT NOT NULL,
  reason TEXT,
  base_model TEXT NOT NULL REFERENCES models,
  model TEXT REFERENCES models,
  progress TEXT
);

CREATE TABLE recordings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
  content TEXT NOT NULL,
  photo TEXT NOT NULL,
  day TEXT NOT NULL,
  bytes INTEGER NOT NULL,
  drawing TEXT NOT NULL,
  portrait BLOB NOT NULL
);
CREATE INDEX recordings_by_gallery ON recordings (gallery, content, bytes);
