# How FFmpeg is told to use each H.264 encoder. {speed} and {crf} are the preset's `x264` and `crf`.
#
# options   of the output
# filters   that bring a frame to the encoder

x264: {options: "-c:v libx264 -preset {speed} -crf {crf}", filters: "null"}
nvenc: {options: "-c:v h264_nvenc -preset p5 -rc vbr -cq {crf} -b:v 0 -forced-idr 1", filters: "null"}
qsv: {options: "-c:v h264_qsv -global_quality {crf} -forced_idr 1", filters: "format=nv12"}
vaapi: {options: "-vaapi_device /dev/dri/renderD128 -c:v h264_vaapi -qp {crf}", filters: "format=nv12,hwupload"}
amf: {options: "-c:v h264_amf -rc cqp -qp_i {crf} -qp_p {crf} -qp_b {crf}", filters: "null"}
videotoolbox: {options: "-c:v h264_videotoolbox -q:v 65", filters: "null"}
