//! Where in a frame its subject is, as DINOv2 sees it.

use clipwright_inference::vision::{Images, SALIENCY_PATCH, Vision};
use clipwright_timeline::camera::Saliency;

use crate::picture::Frame;
use crate::{Job, Result};

/// About so many patches cover a frame: 20 by 11 for 16:9.
const PATCHES: f64 = 220.0;
/// The model spreads some of its attention over everything. This share of an even spread is taken off each patch.
const HAZE: f32 = 0.5;

/// The frames have one size.
pub(crate) fn of_frames(frames: &[&Frame], vision: &Vision, job: &Job) -> Result<Vec<Saliency>> {
    let Some(first) = frames.first() else { return Ok(Vec::new()) };
    let aspect = first.width as f64 / first.height as f64;
    let [columns, rows] = [aspect, aspect.recip()].map(|it| ((PATCHES * it).sqrt().round() as usize).clamp(4, 48));
    let (width, height) = (columns * SALIENCY_PATCH, rows * SALIENCY_PATCH);
    let rgb = frames.iter().flat_map(|frame| frame.rgb(width, height)).collect();
    let summed = |shares: Vec<f32>| {
        let weights: Vec<_> = shares.iter().map(|share| (share - HAZE / shares.len() as f32).max(0.0)).collect();
        let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let mut saliency = Saliency { across: vec![0.0; columns], down: vec![0.0; rows] };
        for (patch, weight) in weights.iter().enumerate() {
            saliency.across[patch % columns] += weight / total;
            saliency.down[patch / columns] += weight / total;
        }
        saliency
    };
    Ok(vision.saliency(Images { width, height, rgb }, job)?.into_iter().map(summed).collect())
}
