//! Scaled dot-product attention.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_tensor::prelude::*;
use rten_vecmath::Softmax;

/// The queries, keys and values of one sequence: a row for each token, in which the heads stand side by side.
pub(crate) struct Attention<'a> {
    pub(crate) queries: Matrix<'a>,
    pub(crate) keys: Matrix<'a>,
    pub(crate) values: Matrix<'a>,
    pub(crate) heads: usize,
}

impl<'a> Attention<'a> {
    /// Each row of `projected` holds a token's query, key and value.
    pub(crate) fn of(projected: &'a [f32], width: usize, heads: usize) -> Self {
        let all = Matrix::from_data([projected.len() / (3 * width), 3 * width], projected);
        let [queries, keys, values] = [0, 1, 2].map(|part| all.slice((.., part * width..(part + 1) * width)));
        Self { queries, keys, values, heads }
    }

    /// For each query, how much this head attends to each token.
    pub(crate) fn weights(&self, head: usize) -> Vec<f32> {
        let (queries, keys) = (self.of_head(self.queries, head), self.of_head(self.keys, head));
        let mut weights = product(queries, keys.transposed(), (keys.size(1) as f32).sqrt().recip());
        weights.chunks_exact_mut(keys.size(0)).for_each(|row| _ = Softmax::new_mut(row).dispatch());
        weights
    }

    /// A row for each query.
    pub(crate) fn mixed(&self) -> Vec<f32> {
        let ([queries, width], tokens) = (self.queries.shape(), self.keys.size(0));
        let (mut mixed, head_width) = (vec![0.0; queries * width], width / self.heads);
        for head in 0..self.heads {
            let weights = self.weights(head);
            let own = product(Matrix::from_data([queries, tokens], &weights[..]), self.of_head(self.values, head), 1.0);
            for (row, own) in mixed.chunks_exact_mut(width).zip(own.chunks_exact(head_width)) {
                row[head * head_width..][..head_width].copy_from_slice(own);
            }
        }
        mixed
    }

    fn of_head(&self, all: Matrix<'a>, head: usize) -> Matrix<'a> {
        let width = all.size(1) / self.heads;
        all.slice((.., head * width..(head + 1) * width))
    }
}

fn product(left: Matrix<'_>, right: Matrix<'_>, alpha: f32) -> Vec<f32> {
    let mut product = vec![0.0; left.size(0) * right.size(1)];
    let options = GemmOptions { alpha, ..GemmOptions::default() };
    let done =
        GemmExecutor::<f32>::new().gemm(&mut product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options);
    done.map(|()| product).expect("the shapes agree")
}
