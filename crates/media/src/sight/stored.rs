//! A [`FrameEmbeddings`] as the cache holds it: the number of frames, each frame's time and embedding number, and the embeddings
//! in half precision. All are little-endian.

use half::f16;

use super::FrameEmbeddings;
use super::vector::WIDTH;

const FRAME_BYTES: usize = 12;

impl FrameEmbeddings {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = (self.frames.len() as u32).to_le_bytes().to_vec();
        for (at, embedding) in &self.frames {
            bytes.extend(at.to_le_bytes().into_iter().chain((*embedding as u32).to_le_bytes()));
        }
        bytes.extend(self.embeddings.iter().flatten().flat_map(|value| f16::from_f32(*value).to_le_bytes()));
        bytes
    }

    /// `None` if the bytes are cut short.
    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (count, rest) = bytes.split_first_chunk()?;
        let (frames, embeddings) = rest.split_at_checked(u32::from_le_bytes(*count) as usize * FRAME_BYTES)?;
        let frame = |bytes: &[u8]| {
            Some((f64::from_le_bytes(*bytes.first_chunk()?), u32::from_le_bytes(*bytes.last_chunk()?) as usize))
        };
        let frames: Vec<_> = frames.chunks_exact(FRAME_BYTES).map(frame).collect::<Option<_>>()?;
        let embedding =
            |bytes: &[u8]| bytes.as_chunks().0.iter().map(|value| f16::from_le_bytes(*value).to_f32()).collect();
        let embeddings: Vec<_> = embeddings.chunks_exact(2 * WIDTH).map(embedding).collect();
        frames.iter().all(|(_, index)| *index < embeddings.len()).then_some(Self {
            frames,
            embeddings,
            blindness: None,
        })
    }
}

#[test]
fn a_sight_reads_back_unless_it_is_cut_short() {
    let sight = FrameEmbeddings {
        frames: vec![(0.0, 0), (1.5, 0), (3.0, 1)],
        embeddings: vec![vec![0.25; WIDTH], vec![-0.5; WIDTH]],
        blindness: None,
    };
    let bytes = sight.to_bytes();
    assert_eq!(FrameEmbeddings::from_bytes(&bytes), Some(sight));
    assert!((0..bytes.len()).all(|length| FrameEmbeddings::from_bytes(&bytes[..length]).is_none()));
}
