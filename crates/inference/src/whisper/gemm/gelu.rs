//! A vectorised GELU activation. ggml's own looks up one number at a time in a table.

use std::arch::x86_64::*;

use whisper_rs_sys as ggml;

use super::{F32, Thread};

const LANES: usize = 16;

unsafe extern "C" {
    fn ggml_compute_forward_unary(thread: &Thread, result: *mut ggml::ggml_tensor);
}

/// Replaces `ggml_compute_forward_unary` for GELU, and leaves all other operations to it.
#[unsafe(no_mangle)]
unsafe extern "C" fn clipwright_unary(thread: &Thread, result: *mut ggml::ggml_tensor) {
    // SAFETY: the operation has one input of the result's shape, and the threads' shares are apart. The two may be the
    // same memory, so no reference to either is made.
    unsafe {
        let (input, count) = ((*result).src[0], ggml::ggml_nelements(result) as usize);
        let is_plain = |tensor: *mut ggml::ggml_tensor| (*tensor).type_ == F32 && ggml::ggml_is_contiguous(tensor);
        let is_gelu = ggml::ggml_get_unary_op(result) == ggml::ggml_unary_op_GGML_UNARY_OP_GELU;
        if !(is_gelu && is_plain(input) && is_plain(result) && count.is_multiple_of(LANES)) {
            return ggml_compute_forward_unary(thread, result);
        }
        apply((*input).data.cast(), (*result).data.cast(), thread.part(count, LANES));
    }
}

#[target_feature(enable = "avx512f")]
unsafe fn apply(input: *const f32, result: *mut f32, own: std::ops::Range<usize>) {
    for at in own.step_by(LANES) {
        // SAFETY: the caller's range lies in both, and is a whole number of vectors.
        unsafe { _mm512_storeu_ps(result.add(at), gelu(_mm512_loadu_ps(input.add(at)))) }
    }
}

/// The usual form with tanh, written as x / (1 + 2^power).
#[target_feature(enable = "avx512f")]
fn gelu(x: __m512) -> __m512 {
    let all = |number: f32| _mm512_set1_ps(number);
    let slope = -2.0 * (2.0 / std::f32::consts::PI).sqrt() * std::f32::consts::LOG2_E;
    let power = _mm512_mul_ps(x, _mm512_fmadd_ps(_mm512_mul_ps(x, x), all(0.044_715 * slope), all(slope)));
    let whole = _mm512_roundscale_ps::<_MM_FROUND_TO_NEAREST_INT>(power);
    let rest = _mm512_mul_ps(_mm512_sub_ps(power, whole), all(std::f32::consts::LN_2));
    let mut series = all(1.0 / 24.0);
    for term in [1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = _mm512_fmadd_ps(series, rest, all(term));
    }
    _mm512_div_ps(x, _mm512_add_ps(all(1.0), _mm512_scalef_ps(series, whole)))
}

#[test]
fn it_is_nearer_to_the_formula_than_16_bits_are() {
    let inputs: Vec<_> = (-800..800).map(|step: i16| (f32::from(step) / 100.0).powi(3)).collect();
    let mut results = inputs.clone();
    // SAFETY: both have this many numbers.
    unsafe { apply(inputs.as_ptr(), results.as_mut_ptr(), 0..inputs.len()) };
    for (x, found) in inputs.into_iter().zip(results) {
        let wanted = 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());
        assert!((found - wanted).abs() < 5e-5, "{found} for {wanted} at {x}");
    }
}
