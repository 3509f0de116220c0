use half::f16;

use super::q8::Block;
use super::*;

/// The padding between one line and the next, and between columns of the results.
const SLACK: usize = 3;

/// Lines as ggml stores them, and the numbers that they stand for.
struct Lines<T> {
    kind: u32,
    length: usize,
    stored: Vec<T>,
    numbers: Vec<Vec<f32>>,
}

impl<T> Lines<T> {
    fn random(kind: u32, count: usize, length: usize, value: fn() -> (T, Vec<f32>)) -> Self {
        let (stored, numbers): (Vec<_>, Vec<_>) = (0..count * (length + SLACK)).map(|_| value()).unzip();
        Self { kind, length, stored, numbers: numbers.chunks(length + SLACK).map(|it| it[..length].concat()).collect() }
    }
}

fn float() -> (f32, Vec<f32>) {
    let number = fastrand::f32() - 0.5;
    (number, vec![number])
}

fn half() -> (f16, Vec<f32>) {
    let number = f16::from_f32(float().0);
    (number, vec![number.to_f32()])
}

fn block() -> (Block, Vec<f32>) {
    let (scale, bytes) = (f16::from_f32(float().0 / 128.0), [0; 32].map(|_| fastrand::i8(..)));
    let numbers = bytes.map(|byte| f32::from(byte) * scale.to_f32()).into();
    (Block { scale: scale.to_bits(), quads: bytemuck::cast(bytes) }, numbers)
}

#[track_caller]
fn check<Left, Right>(left: &Lines<Left>, right: &Lines<Right>, threads: c_int) {
    let (rows, columns, length) = (left.numbers.len(), right.numbers.len(), left.length);
    let mut results = vec![f32::NAN; (columns + 1) * (rows + SLACK)];
    for index in 0..threads {
        let (thread, stride, out) = (Thread { index, count: threads }, length + SLACK, results.as_mut_ptr());
        let (a, b) = (left.stored.as_ptr().cast(), right.stored.as_ptr().cast());
        // SAFETY: the vectors have these sizes, and there are enough columns for ggml not to be called.
        assert!(unsafe {
            clipwright_sgemm(
                &thread,
                rows,
                columns,
                length,
                a,
                stride,
                b,
                stride,
                out,
                rows + SLACK,
                left.kind,
                right.kind,
                F32,
            )
        });
    }
    for (index, found) in results.into_iter().enumerate() {
        let (row, column) = (index % (rows + SLACK), index / (rows + SLACK));
        let lines = left.numbers.get(row).zip(right.numbers.get(column));
        let wanted = lines.map(|(left, right)| left.iter().zip(right).map(|(a, b)| a * b).sum::<f32>());
        let is_right = wanted.map_or(found.is_nan(), |wanted| (wanted - found).abs() < 1e-4);
        assert!(is_right, "{found} for {wanted:?} at {row}, {column} of {rows}x{columns} on {threads} threads");
    }
}

#[test]
fn threads_together_write_every_result_rightly_and_nothing_beside_them() {
    fastrand::seed(7);
    for (rows, columns, threads) in [(1, 48, 1), (64, 97, 2), (131, 50, 3), (51, 49, 8)] {
        check(&Lines::random(Q8_0, rows, 3, block), &Lines::random(Q8_0, columns, 3, block), threads);
        check(&Lines::random(F16, rows, 21, half), &Lines::random(F32, columns, 21, float), threads);
        check(&Lines::random(F16, rows, 64, half), &Lines::random(F16, columns, 64, half), threads);
    }
}
