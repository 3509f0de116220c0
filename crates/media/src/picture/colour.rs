//! Changes a frame's colour matrix. FFmpeg's scaler goes by way of RGB for this, which costs as much as the encoding.

use super::Frame;

/// How much of Cb and of Cr is added to each of Y, Cb and Cr, in 1/16384, for limited-range values.
const MIX: [[i16; 2]; 3] = [[-1893, -3407], [305, 1878], [1230, 415]];

pub(super) fn bt601_to_bt709(frame: &mut Frame) {
    let width = frame.width;
    let (luma, chroma) = frame.bytes.split_at_mut(width * frame.height);
    let (blue, red) = chroma.split_at_mut(chroma.len() / 2);
    let mut corrections = vec![[0_i16; 2]; width / 2];
    let colour_lines = blue.chunks_exact_mut(width / 2).zip(red.chunks_exact_mut(width / 2));
    for (two_lines, (blue, red)) in luma.chunks_exact_mut(2 * width).zip(colour_lines) {
        for ((blue, red), correction) in blue.iter_mut().zip(red).zip(&mut corrections) {
            let (cb, cr) = (i16::from(*blue), i16::from(*red));
            let [y, more_cb, more_cr] = MIX.map(|[of_cb, of_cr]| (part(cb, of_cb) + part(cr, of_cr) + 33) >> 6);
            (*correction, *blue, *red) = ([y; 2], level(cb + more_cb), level(cr + more_cr));
        }
        for line in two_lines.chunks_exact_mut(width) {
            line.iter_mut()
                .zip(corrections.as_flattened())
                .for_each(|(y, correction)| *y = level(i16::from(*y) + correction));
        }
    }
}

/// The result is in 1/64 of a level. It is the high half of a 16-bit product, which every CPU vectorises.
fn part(colour: i16, share: i16) -> i16 {
    ((i32::from((colour - 128) << 8) * i32::from(share)) >> 16) as i16
}

fn level(value: i16) -> u8 {
    value.clamp(0, 255) as u8
}

#[test]
fn primaries_and_white_land_on_their_bt709_values() {
    for (bt601, bt709) in [
        ([81, 90, 240], [63, 102, 240]),
        ([145, 54, 34], [173, 42, 26]),
        ([41, 240, 110], [32, 240, 118]),
        ([235, 128, 128], [235, 128, 128]),
    ] {
        let spread = |[y, cb, cr]: [u8; 3]| vec![y, y, y, y, cb, cr];
        let mut frame = Frame { width: 2, height: 2, bytes: spread(bt601) };
        bt601_to_bt709(&mut frame);
        assert!(frame.bytes.iter().zip(spread(bt709)).all(|(found, wanted)| found.abs_diff(wanted) <= 1), "{frame:?}");
    }
}
