//! A dense layer, in floating point or in eight bits.

use std::io;

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;
use rten_tensor::prelude::*;
use rten_vecmath::MinMax;

use crate::safetensors::{Dtype, Safetensors, invalid};

type IntegerGemm = GemmExecutor<u8, i8, i32>;

pub(crate) struct Linear {
    pub(super) inputs: usize,
    weights: Weights,
    bias: Vec<f32>,
}

enum Weights {
    Floats(PackedBMatrix<f32>),
    /// Each output has a scale of its own.
    Quantised(PackedBMatrix<i8>, Vec<f32>),
}

impl Linear {
    /// Several layers that take the same input are made one, whose outputs are theirs in order.
    pub(crate) fn load(file: &Safetensors, layers: &[&str]) -> io::Result<Self> {
        let joined = |part: &str| -> io::Result<Vec<f32>> {
            Ok(layers
                .iter()
                .map(|layer| file.floats(&format!("{layer}.{part}")))
                .collect::<io::Result<Vec<_>>>()?
                .concat())
        };
        let bias = joined("bias")?;
        if file.tensor(&format!("{}.weight", layers[0]))?.dtype != Dtype::I8 {
            return Self::of_floats(&joined("weight")?, bias);
        }
        let mut bytes = Vec::new();
        for layer in layers {
            let tensor = file.tensor(&format!("{layer}.weight"))?;
            bytes.append(&mut file.bytes(tensor, 0..tensor.count())?);
        }
        let matrix = transposed(bytemuck::cast_slice(&bytes), bias.len())?;
        let weights = Weights::Quantised(IntegerGemm::new().prepack_b(matrix), joined("weight.scale")?);
        Ok(Self { inputs: matrix.size(0), weights, bias })
    }

    /// `weights` has a row for each output.
    pub(crate) fn of_floats(weights: &[f32], bias: Vec<f32>) -> io::Result<Self> {
        let matrix = transposed(weights, bias.len())?;
        let weights = Weights::Floats(GemmExecutor::<f32>::new().prepack_b(matrix));
        Ok(Self { inputs: matrix.size(0), weights, bias })
    }

    pub(crate) fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// `rows` holds an input for each token, and the result an output for each.
    pub(crate) fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let shape = [rows.len() / self.inputs, self.inputs];
        match &self.weights {
            Weights::Floats(weights) => {
                let mut results = vec![0.0; shape[0] * self.outputs()];
                let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..GemmOptions::default() };
                let inputs = GemmInputA::Unpacked(Matrix::from_data(shape, rows));
                let done = GemmExecutor::<f32>::new().gemm(&mut results, inputs, GemmInputB::Packed(weights), options);
                done.map(|()| results).expect("the shapes agree")
            }
            Weights::Quantised(weights, weight_scales) => {
                let (gemm, mut sums) = (IntegerGemm::new(), vec![0; shape[0] * self.outputs()]);
                // Without VNNI, x86 adds pairs of products in 16 bits, which only seven bits of input cannot overflow.
                let highest_level = if gemm.may_saturate() { 127.0 } else { 255.0 };
                let (levels, zero_points, input_scales) =
                    Quantise { rows, width: self.inputs, highest_level }.dispatch();
                let options =
                    GemmOptions { a_quant: Some(QuantParams { zero_point: &zero_points }), ..GemmOptions::default() };
                let inputs = GemmInputA::Unpacked(Matrix::from_data(shape, &levels[..]));
                gemm.gemm(&mut sums, inputs, GemmInputB::Packed(weights), options).expect("the shapes agree");
                let mut results = bytemuck::allocation::cast_vec(sums);
                Dequantise { sums: &mut results, input_scales: &input_scales, weight_scales, bias: &self.bias }
                    .dispatch();
                results
            }
        }
    }
}

fn transposed<T>(weights: &[T], outputs: usize) -> io::Result<Matrix<'_, T>> {
    let matrix = Matrix::try_from_data([outputs, weights.len() / outputs.max(1)], weights);
    Ok(matrix.map_err(|_| invalid("a layer's weights and bias differ in size"))?.transposed())
}

/// Gives the levels, and each row's zero point and scale. A row has a range of its own, since a few tokens have far
/// larger values than the rest.
struct Quantise<'a> {
    rows: &'a [f32],
    width: usize,
    highest_level: f32,
}

impl SimdOp for Quantise<'_> {
    type Output = (Vec<u8>, Vec<u8>, Vec<f32>);

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Self::Output {
        // Adding this rounds a small number, and leaves it in the lowest bits. A cast would not be vectorised.
        const ROUNDING: f32 = (3 << 22) as f32;
        let (mut levels, mut zero_points, mut scales) = (vec![0; self.rows.len()], Vec::new(), Vec::new());
        for (row, levels) in self.rows.chunks_exact(self.width).zip(levels.chunks_exact_mut(self.width)) {
            let (least, most) = MinMax::new(row).eval(isa);
            let scale = ((most.max(0.0) - least.min(0.0)) / self.highest_level).max(1e-20);
            let (zero_point, factor) = ((-least.min(0.0) / scale).round(), scale.recip());
            for (level, value) in levels.iter_mut().zip(row) {
                *level = ((value * factor + zero_point).clamp(0.0, 255.0) + ROUNDING).to_bits() as u8;
            }
            zero_points.push(zero_point as u8);
            scales.push(scale);
        }
        (levels, zero_points, scales)
    }
}

/// Turns sums into results in place. It is a plain loop, which `dispatch` has compiled for this processor's vectors.
struct Dequantise<'a> {
    /// They hold the bits of integers at first.
    sums: &'a mut [f32],
    input_scales: &'a [f32],
    weight_scales: &'a [f32],
    bias: &'a [f32],
}

impl SimdOp for Dequantise<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        for (row, input_scale) in self.sums.chunks_exact_mut(self.bias.len()).zip(self.input_scales) {
            for ((sum, weight_scale), bias) in row.iter_mut().zip(self.weight_scales).zip(self.bias) {
                *sum = sum.to_bits().cast_signed() as f32 * input_scale * weight_scale + bias;
            }
        }
    }
}
