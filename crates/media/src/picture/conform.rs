//! The filters that bring any picture to the timeline's size and colours.

use super::Fitting;
use crate::VideoTrack;

/// A picture whose aspect ratio is within this factor of the expected one differs only by rounding.
const SAME_SHAPE: f64 = 1.05;
/// The colour matrices that FFmpeg's scaler takes in every version.
const USUAL_MATRICES: [&str; 7] = ["gbr", "bt709", "fcc", "bt470bg", "smpte170m", "smpte240m", "bt2020nc"];

/// Filters that scale a picture to a size, and then put bars around it if it has changed its shape in mid-file.
pub(super) struct Resize {
    /// More options may be appended to the `scale` filter.
    pub(super) scale: String,
    pub(super) pad: String,
}

impl Resize {
    /// `shape` is the aspect ratio of a picture that needs no bars.
    pub(super) fn to(width: u32, height: u32, shape: f64, scaler: &str) -> Self {
        let side =
            |full: u32, share: String| format!("'if(lt({share}*{SAME_SHAPE},1),2*ceil({full}*{share}/2),{full})'");
        let (across, down) = (side(width, format!("dar/{shape:.6}")), side(height, format!("{shape:.6}/dar")));
        Self {
            scale: format!("scale={across}:{down}:eval=frame:flags={scaler}"),
            pad: format!("pad={width}:{height}:-1:-1:eval=frame,setsar=1"),
        }
    }
}

/// `grade` are filters that work on RGB, if any. Where [`is_bt601`] holds, so does the result.
pub(super) fn conform(video: &VideoTrack, fitting: &Fitting, grade: &str, scaler: &str) -> String {
    let Fitting { crop, width, height, surround } = fitting;
    let shape = if crop.is_empty() { video.aspect_ratio() } else { f64::from(*width) / f64::from(*height) };
    let Resize { scale, pad } = Resize::to(*width, *height, shape, scaler);
    let picture = match video.hdr_transfer() {
        // Phones put walls and skies far above the reference white of 203 nits, so the curve bends early, and has room
        // left for them on its way to 1000.
        Some(transfer) => format!(
            "{scale},zscale=tin={transfer}:min=2020_ncl:pin=2020:t=linear:npl=250,format=gbrpf32le,zscale=p=709,\
             tonemap=mobius:param=0.15:peak=4:desat=0,zscale=t=709:m=709:r=tv"
        ),
        _ if is_bt601(video) => format!("{scale}:in_color_matrix=bt601:out_color_matrix=bt601:out_range=tv"),
        _ => format!(
            "{scale}:in_color_matrix={}:out_color_matrix=bt709:out_range=tv",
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
    chain([crop, &picture, "format=yuv420p", &pad, &graded, surround])
}

/// Filters that make a decoded picture one that the scaler takes, and that is black where it was transparent.
pub(super) fn normalise(video: &VideoTrack) -> String {
    // From version 8 the scaler refuses a curve or primaries that it does not know, though it is not to convert them.
    let relabel = if video.hdr_transfer().is_some() { "" } else { "setparams=color_trc=bt709:color_primaries=bt709" };
    let convert = match matrix(video).filter(|matrix| !USUAL_MATRICES.contains(matrix)) {
        None => "",
        Some("ycgco") => "crop=2*trunc(iw/2):2*trunc(ih/2),colorspace=ispace=ycgco:all=bt709:fast=1",
        // These are near enough to the plain matrix of BT.2020.
        Some("bt2020c" | "chroma-derived-nc" | "chroma-derived-c" | "ictcp") => "setparams=colorspace=bt2020nc",
        Some(_) => "setparams=colorspace=bt709",
    };
    // In 8 bits, FFmpeg 9 would darken what is opaque.
    let opaque = if video.has_alpha { "format=gbrap16|yuva444p16,premultiply=inplace=1" } else { "" };
    chain([relabel, convert, opaque])
}

pub(super) fn chain<const COUNT: usize>(filters: [&str; COUNT]) -> String {
    filters.into_iter().filter(|filter| !filter.is_empty()).collect::<Vec<_>>().join(",")
}

fn matrix(video: &VideoTrack) -> Option<&str> {
    video.matrix.as_deref().filter(|matrix| *matrix != "unknown")
}

/// Many phones record BT.601. Players also assume it of an untagged picture in standard definition.
pub(super) fn is_bt601(video: &VideoTrack) -> bool {
    let is_standard = video.width.max(video.height) < 1280 && video.width.min(video.height) <= 576;
    video.hdr_transfer().is_none()
        && matrix(video).map_or(is_standard, |matrix| ["smpte170m", "bt470bg"].contains(&matrix))
}
