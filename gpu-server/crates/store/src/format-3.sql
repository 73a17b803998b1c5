-- The photos that administrators have edited, each under the number of its latest edit, so that a
-- running server need read only those. A photo's row here outlasts the photo.
CREATE TABLE edited_photos (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    gallery INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
    photo INTEGER NOT NULL UNIQUE
);
CREATE INDEX edited_photos_by_gallery ON edited_photos (gallery, number);
