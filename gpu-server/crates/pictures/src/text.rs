use std::borrow::Cow;

/// Text is taken as UTF-8, unless a byte order mark says otherwise.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
