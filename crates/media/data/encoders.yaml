# How FFmpeg is told to use each H.264 encoder.
#
# codec     FFmpeg's name for it
# options   of the output. The first that the machine accepts is used. {speed} and {crf} are the preset's `x264` and
#           `crf`, and {bit_rate} follows from that `crf` and the picture's size and rate
# filters   that bring a frame to the encoder

x264: {codec: libx264, options: ["-preset {speed} -crf {crf}"], filters: "null"}
nvenc: {codec: h264_nvenc, options: ["-preset p5 -rc vbr -cq {crf} -b:v 0 -forced-idr 1"], filters: "null"}
qsv: {codec: h264_qsv, options: ["-global_quality {crf} -forced_idr 1"], filters: "format=nv12"}
vaapi: {codec: h264_vaapi, options: ["-vaapi_device /dev/dri/renderD128 -qp {crf}"], filters: "format=nv12,hwupload"}
amf: {codec: h264_amf, options: ["-rc cqp -qp_i {crf} -qp_p {crf} -qp_b {crf}"], filters: "null"}
# Only an FFmpeg built for Apple silicon takes a quality.
videotoolbox: {codec: h264_videotoolbox, options: ["-q:v 65", "-b:v {bit_rate}"], filters: "null"}
