//! Pictures with transparency, or with colour tags that few programs write.

use crate::inputs::colour_in;
use crate::workdir::Workdir;

#[track_caller]
fn assert_colour(workdir: &Workdir, crop: &str, wanted: [u8; 3], case: &str) {
    let found = colour_in(workdir, "cut.mp4", crop);
    assert!(found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 10), "{case}: {found:?}");
}

#[test]
fn what_is_transparent_shows_as_black() {
    let workdir = Workdir::new();
    // Orange throughout: opaque on the left, half transparent in the middle, and wholly so on the right.
    let picture =
        "-f lavfi -i color=s=96x64:r=10:d=1,format=rgba,geq=r=240:g=120:b=0:a=if(lt(X\\,32)\\,255\\,128*lt(X\\,64))";
    for saved in [
        "-c:v prores_ks -pix_fmt yuva444p10le prores.mov",
        "-c:v qtrle animation.mov",
        "-c:v libvpx-vp9 -pix_fmt yuva420p vp9.webm",
        "-c:v libvpx -auto-alt-ref 0 -pix_fmt yuva420p vp8.webm",
    ] {
        workdir.ffmpeg(&format!("{picture} {saved}"));
        workdir.ok(&["run", "keep 0.2s to 0.8s", saved.rsplit(' ').next().unwrap(), "-o", "cut.mp4", "--overwrite"]);
        for (x, colour) in [(8, [240, 120, 0]), (40, [120, 60, 0]), (72, [0, 0, 0])] {
            assert_colour(&workdir, &format!("16:16:{x}:24"), colour, saved);
        }
    }
}

#[test]
fn rare_curves_and_matrices_keep_their_colours() {
    let workdir = Workdir::new();
    // Each is the colour 200, 100, 50 in its matrix. The numbers are H.264's for the primaries, the curve and the matrix.
    for (tags, [y, cb, cr]) in [
        ([1, 9, 1], [117, 96, 174]),
        ([1, 10, 1], [117, 96, 174]),
        ([22, 17, 1], [117, 96, 174]),
        ([9, 14, 10], [122, 94, 174]),
        ([9, 14, 12], [122, 94, 174]),
        ([1, 1, 8], [113, 117, 194]),
    ] {
        let [primaries, transfer, matrix] = tags;
        workdir.ffmpeg(&format!(
            "-f lavfi -i color=s=64x36:r=10:d=3,geq=lum={y}:cb={cb}:cr={cr} -c:v libx264 -bsf:v h264_metadata=colour_primaries={primaries}:\
             transfer_characteristics={transfer}:matrix_coefficients={matrix} tagged.ts"
        ));
        // A highlight also measures the picture.
        workdir.ok(&["run", "a 2-second highlight", "tagged.ts", "-o", "cut.mp4", "--overwrite"]);
        assert_colour(&workdir, "16:16", [200, 100, 50], &format!("{tags:?}"));
    }
}
