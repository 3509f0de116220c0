//! The filters that bring any picture to the timeline's size and colours.

use super::Fitting;
use crate::VideoTrack;

/// `grade` are filters that work on RGB, if any. Where [`is_bt601`] holds, so does the result.
pub(super) fn conform(video: &VideoTrack, fitting: &Fitting, grade: &str, scaler: &str) -> String {
    let Fitting { crop, width, height, surround } = fitting;
    let resize = format!("scale={width}:{height}:flags={scaler}");
    let picture = match video.transfer.as_deref() {
        // Phones put walls and skies far above the reference white of 203 nits, so the curve bends early, and has room
        // left for them on its way to 1000.
        Some(transfer @ ("smpte2084" | "arib-std-b67")) => format!(
            "{resize},zscale=tin={transfer}:min=2020_ncl:pin=2020:t=linear:npl=250,format=gbrpf32le,zscale=p=709,\
             tonemap=mobius:param=0.15:peak=4:desat=0,zscale=t=709:m=709:r=tv"
        ),
        _ if is_bt601(video) => format!("{resize}:in_color_matrix=bt601:out_color_matrix=bt601:out_range=tv"),
        _ => format!(
            "{resize}:in_color_matrix={}:out_color_matrix=bt709:out_range=tv",
            matrix(video).map_or("bt709", |_| "auto")
        ),
    };
    let matrix = if is_bt601(video) { "bt601" } else { "bt709" };
    let graded = match grade {
        "" => String::new(),
        _ => format!(
            "scale=in_color_matrix={matrix}:in_range=tv,format=gbrp,{grade},\
             scale=out_color_matrix={matrix}:out_range=tv,format=yuv420p"
        ),
    };
    let filters = [crop, &picture, "format=yuv420p", &graded, surround];
    filters.into_iter().filter(|filter| !filter.is_empty()).collect::<Vec<_>>().join(",")
}

fn matrix(video: &VideoTrack) -> Option<&str> {
    video.matrix.as_deref().filter(|matrix| *matrix != "unknown")
}

/// Many phones record it. Players also assume it of an untagged picture in standard definition.
pub(super) fn is_bt601(video: &VideoTrack) -> bool {
    let is_standard = video.width.max(video.height) < 1280 && video.width.min(video.height) <= 576;
    let is_hdr = matches!(video.transfer.as_deref(), Some("smpte2084" | "arib-std-b67"));
    !is_hdr && matrix(video).map_or(is_standard, |matrix| ["smpte170m", "bt470bg"].contains(&matrix))
}
