//! The GEMM kernels for 16-bit and 32-bit floats, which attention and the convolutions use.

use std::arch::x86_64::*;
use std::mem::transmute;

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use super::matrix::{Matrix, PANEL, Results};

/// With fewer columns, packing the left matrix costs more than it saves.
pub(super) const FEWEST_COLUMNS: usize = 48;
const COLUMNS: usize = 8;

#[target_feature(enable = "avx512f")]
pub(super) fn multiply(left: Matrix<'_, u16>, right: Matrix<'_, f32>, results: &mut Results) {
    let (groups, mut panel) = (right.groups().collect::<Vec<_>>(), Vec::new());
    for (top, rows) in left.groups::<PANEL>() {
        panel.clear();
        panel.extend((0..rows[0].len()).map(|at| widened(std::array::from_fn(|lane| rows[lane][at]))));
        for (first, columns) in &groups {
            results.store(top, *first, &tile(&panel, columns));
        }
    }
}

#[target_feature(enable = "avx512f")]
pub(super) fn multiply_halves(left: Matrix<'_, u16>, right: Matrix<'_, u16>, results: &mut Results) {
    let columns: Vec<_> = right.0.iter().map(|column| column.reinterpret_cast::<f16>().to_f32_vec()).collect();
    multiply(left, Matrix(columns.iter().map(Vec::as_slice).collect()), results);
}

#[target_feature(enable = "avx512f")]
pub(super) fn widened(halves: [u16; PANEL]) -> [__m512; 2] {
    // SAFETY: any bits are a vector.
    let [upper, lower] = unsafe { transmute::<[u16; PANEL], [__m256i; 2]>(halves) };
    [_mm512_cvtph_ps(upper), _mm512_cvtph_ps(lower)]
}

#[target_feature(enable = "avx512f")]
fn tile(panel: &[[__m512; 2]], columns: &[&[f32]; COLUMNS]) -> [[__m512; 2]; COLUMNS] {
    // This assertion lets the compiler drop the bounds checks below.
    assert!(columns.iter().all(|column| column.len() == panel.len()));
    let mut totals = [[_mm512_setzero_ps(); 2]; COLUMNS];
    for (at, [upper, lower]) in panel.iter().enumerate() {
        for (totals, column) in totals.iter_mut().zip(columns) {
            let input = _mm512_set1_ps(column[at]);
            *totals = [_mm512_fmadd_ps(*upper, input, totals[0]), _mm512_fmadd_ps(*lower, input, totals[1])];
        }
    }
    totals
}
