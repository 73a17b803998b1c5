//! Products of row-major matrices, on the calling thread.

#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> Matrix<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self {
            values,
            shape: [values.len() / columns, columns],
            strides: [columns, 1],
        }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    pub fn times_into(self, right: Self, product: &mut [f32]) {
        self.multiply(right, product, false);
    }

    pub fn times_onto(self, right: Self, sum: &mut [f32]) {
        self.multiply(right, sum, true);
    }

    #[expect(unsafe_code, reason = "gemm takes pointers")]
    fn multiply(self, right: Self, out: &mut [f32], keep: bool) {
        let ([rows, depth], columns) = (self.shape, right.shape[1]);
        assert_eq!([right.shape[0], out.len()], [depth, rows * columns]);
        // SAFETY: `new` fits each shape within its slice, and `out` has just been measured.
        unsafe {
            gemm::gemm(
                rows,
                columns,
                depth,
                out.as_mut_ptr(),
                1,
                columns as isize,
                keep,
                self.values.as_ptr(),
                self.strides[1] as isize,
                self.strides[0] as isize,
                right.values.as_ptr(),
                right.strides[1] as isize,
                right.strides[0] as isize,
                1.0,
                1.0,
                false,
                false,
                false,
                gemm::Parallelism::None,
            );
        }
    }
}
