//! The GEMM kernel for Q8_0 weights and inputs.

use std::arch::x86_64::*;
use std::array::from_fn;
use std::mem::transmute;

use super::matrix::{Matrix, PANEL, Results};

/// With fewer columns, packing the weights costs more than it saves.
pub(super) const FEWEST_COLUMNS: usize = 24;
/// A tile has as many columns as the registers hold.
const COLUMNS: usize = 6;

/// ggml's `block_q8_0`: a 16-bit scale, and 32 signed bytes in fours.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Block {
    pub(super) scale: u16,
    pub(super) quads: [[u8; 4]; 8],
}

/// A block of each of a panel's rows. VNNI takes one side unsigned, so 128 is added to each.
struct Weights {
    quads: [[__m512i; 2]; 8],
    scales: [__m512; 2],
}

struct Inputs {
    quads: [i32; 8],
    /// The offset takes out what was added to the weights.
    offset: i32,
    scale: f32,
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
pub(super) fn multiply(left: Matrix<'_, Block>, right: Matrix<'_, Block>, results: &mut Results) {
    let pack = |columns: [&[Block]; COLUMNS]| -> Vec<_> {
        (0..columns[0].len()).map(|at| from_fn(|column| Inputs::of(&columns[column][at]))).collect()
    };
    let groups: Vec<_> = right.groups().map(|(first, columns)| (first, pack(columns))).collect();
    let mut panel = Vec::new();
    for (top, rows) in left.groups::<PANEL>() {
        panel.clear();
        panel.extend((0..rows[0].len()).map(|at| Weights::of(&rows, at)));
        for (first, inputs) in &groups {
            results.store(top, *first, &tile(&panel, inputs));
        }
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
fn tile(panel: &[Weights], inputs: &[[Inputs; COLUMNS]]) -> [[__m512; 2]; COLUMNS] {
    let mut totals = [[_mm512_setzero_ps(); 2]; COLUMNS];
    for (weights, inputs) in panel.iter().zip(inputs) {
        let mut sums = [[_mm512_setzero_si512(); 2]; COLUMNS];
        for (sums, inputs) in sums.iter_mut().zip(inputs) {
            *sums = [_mm512_set1_epi32(inputs.offset); 2];
        }
        for (quad, [upper, lower]) in weights.quads.iter().enumerate() {
            for (sums, inputs) in sums.iter_mut().zip(inputs) {
                let input = _mm512_set1_epi32(inputs.quads[quad]);
                *sums = [_mm512_dpbusd_epi32(sums[0], *upper, input), _mm512_dpbusd_epi32(sums[1], *lower, input)];
            }
        }
        for column in 0..COLUMNS {
            for half in 0..2 {
                let scale = _mm512_mul_ps(weights.scales[half], _mm512_set1_ps(inputs[column].scale));
                let sum = _mm512_cvtepi32_ps(sums[column][half]);
                totals[column][half] = _mm512_fmadd_ps(sum, scale, totals[column][half]);
            }
        }
    }
    totals
}

impl Weights {
    #[target_feature(enable = "avx512f")]
    fn of(rows: &[&[Block]; PANEL], at: usize) -> Self {
        let (mut quads, mut scales) = ([[0; PANEL]; 8], [0; PANEL]);
        for (lane, row) in rows.iter().enumerate() {
            scales[lane] = row[at].scale;
            for (lanes, quad) in quads.iter_mut().zip(row[at].quads) {
                lanes[lane] = u32::from_ne_bytes(quad) ^ 0x8080_8080;
            }
        }
        // SAFETY: any bits are a vector.
        let quads = unsafe { transmute::<[[u32; PANEL]; 8], [[__m512i; 2]; 8]>(quads) };
        Self { quads, scales: super::floats::widened(scales) }
    }
}

impl Inputs {
    #[target_feature(enable = "avx512f,avx512bw")]
    fn of(block: &Block) -> Self {
        let sum: i32 = block.quads.as_flattened().iter().map(|byte| i32::from(byte.cast_signed())).sum();
        let scale = _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(block.scale.into())));
        Self { quads: bytemuck::cast(block.quads), offset: -128 * sum, scale }
    }
}
