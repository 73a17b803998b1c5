//! As much of the FlatBuffers layout as a `.tflite` file needs. It panics on a malformed file, so
//! it is only for those built into the program.

#[derive(Clone, Copy)]
pub struct Table<'a> {
    file: &'a [u8],
    at: usize,
}

impl<'a> Table<'a> {
    pub fn root(file: &'a [u8]) -> Self {
        Self { file, at: 0 }.followed(0)
    }

    pub fn byte(self, field: usize) -> u8 {
        self.place(field).map_or(0, |at| self.file[at])
    }

    pub fn number(self, field: usize) -> usize {
        self.place(field).map_or(0, |at| self.word(at))
    }

    pub fn table(self, field: usize) -> Option<Self> {
        self.place(field).map(|at| self.followed(at))
    }

    pub fn bytes(self, field: usize) -> &'a [u8] {
        self.table(field).map_or(&[], |vector| {
            &self.file[vector.at + 4..][..self.word(vector.at)]
        })
    }

    pub fn numbers(self, field: usize) -> Vec<usize> {
        self.items(field).map(|at| self.word(at)).collect()
    }

    pub fn tables(self, field: usize) -> Vec<Self> {
        self.items(field).map(|at| self.followed(at)).collect()
    }

    fn items(self, field: usize) -> impl Iterator<Item = usize> {
        let vector = self.table(field).into_iter();
        vector.flat_map(move |Self { at, .. }| (1..=self.word(at)).map(move |item| at + 4 * item))
    }

    /// `None` for a field that has its default value.
    fn place(self, field: usize) -> Option<usize> {
        let short = |at: usize| usize::from(u16::from_le_bytes([self.file[at], self.file[at + 1]]));
        let directory = (self.at as isize - self.word(self.at) as i32 as isize) as usize;
        let entry = 4 + 2 * field;
        let offset = (entry < short(directory)).then(|| short(directory + entry))?;
        (offset > 0).then_some(self.at + offset)
    }

    fn followed(self, offset_at: usize) -> Self {
        let at = offset_at + self.word(offset_at);
        Self { at, ..self }
    }

    fn word(self, at: usize) -> usize {
        u32::from_le_bytes(std::array::from_fn(|byte| self.file[at + byte])) as usize
    }
}
