//! GEMM kernels for Whisper's large matrices, with AVX-512 and VNNI. `build/gemm.rs` has ggml call this module.
//!
//! ggml sums each result across a vector's lanes, and its 8-bit kernels use only 256 bits. Here each lane is a row of
//! the result, which is several times as fast and differs only in rounding.

#![expect(unsafe_code, reason = "ggml hands over bare pointers")]

mod floats;
mod gelu;
mod matrix;
mod q8;

use std::ffi::{c_int, c_void};
use std::ops::Range;

use whisper_rs_sys::{
    ggml_type_GGML_TYPE_F16 as F16, ggml_type_GGML_TYPE_F32 as F32, ggml_type_GGML_TYPE_Q8_0 as Q8_0,
};

use self::matrix::{Matrix, PANEL, Results};

/// The start of `ggml_compute_params`.
#[repr(C)]
struct Thread {
    index: c_int,
    count: c_int,
}

unsafe extern "C" {
    fn llamafile_sgemm(
        thread: &Thread,
        rows: usize,
        columns: usize,
        length: usize,
        left: *const c_void,
        left_stride: usize,
        right: *const c_void,
        right_stride: usize,
        results: *mut f32,
        stride: usize,
        left_type: u32,
        right_type: u32,
        result_type: u32,
    ) -> bool;
}

/// Replaces `llamafile_sgemm`, and leaves the small matrices to it. Each of ggml's threads calls it for its share.
#[unsafe(no_mangle)]
unsafe extern "C" fn clipwright_sgemm(
    thread: &Thread,
    rows: usize,
    columns: usize,
    length: usize,
    left: *const c_void,
    left_stride: usize,
    right: *const c_void,
    right_stride: usize,
    results: *mut f32,
    stride: usize,
    left_type: u32,
    right_type: u32,
    result_type: u32,
) -> bool {
    let [own_rows, own_columns] = thread.share(rows, columns);
    // SAFETY: ggml's matrices have these sizes, strides and types, and the threads' shares of the results are apart.
    // The module is built only for a processor with these instructions.
    unsafe {
        let own = &mut Results::new(results, stride, own_rows.clone(), own_columns.clone());
        let halves = || Matrix::new(left, left_stride, own_rows.clone(), length);
        match (left_type, right_type, result_type) {
            (Q8_0, Q8_0, F32) if columns >= q8::FEWEST_COLUMNS => q8::multiply(
                Matrix::new(left, left_stride, own_rows, length),
                Matrix::new(right, right_stride, own_columns, length),
                own,
            ),
            (F16, F32, F32) if columns >= floats::FEWEST_COLUMNS => {
                floats::multiply(halves(), Matrix::new(right, right_stride, own_columns, length), own);
            }
            (F16, F16, F32) if columns >= floats::FEWEST_COLUMNS => {
                floats::multiply_halves(halves(), Matrix::new(right, right_stride, own_columns, length), own);
            }
            _ => {
                return llamafile_sgemm(
                    thread,
                    rows,
                    columns,
                    length,
                    left,
                    left_stride,
                    right,
                    right_stride,
                    results,
                    stride,
                    left_type,
                    right_type,
                    result_type,
                );
            }
        }
    }
    true
}

impl Thread {
    /// This thread's rows and columns. Every thread packs all of the side that is not split, so that is the shorter.
    fn share(&self, rows: usize, columns: usize) -> [Range<usize>; 2] {
        if rows > columns { [self.part(rows, PANEL), 0..columns] } else { [0..rows, self.part(columns, 1)] }
    }

    /// This thread's part of `0..all`, which starts at a multiple of `unit`.
    fn part(&self, all: usize, unit: usize) -> Range<usize> {
        let edge = |index: c_int| (all.div_ceil(unit) * index as usize / self.count as usize * unit).min(all);
        edge(self.index)..edge(self.index + 1)
    }
}

#[cfg(test)]
mod tests;
