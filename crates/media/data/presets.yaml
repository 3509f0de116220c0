# How each preset is encoded.
#
# container      written unless the output's name asks for another that suits the preset
# x264, crf      the encoder's speed and quality
# kbps           of AAC sound
# loudness       LUFS to master to; without it only a new mix is mastered
# shorter_side   pixels, exactly
# longer_side    pixels, at most
# highest_rate   frames a second, at most
# is_draft       takes shortcuts in decoding, scaling and coding the sound

standard: {container: mp4, x264: veryfast, crf: 20, kbps: 192}
youtube: {container: mp4, x264: veryfast, crf: 18, kbps: 256, loudness: -14, highest_rate: 60}
douyin: {container: mp4, x264: veryfast, crf: 20, kbps: 192, loudness: -14, shorter_side: 1080, highest_rate: 60}
bilibili: {container: mp4, x264: veryfast, crf: 18, kbps: 320, loudness: -14, highest_rate: 60}
podcast: {container: mp3, x264: veryfast, crf: 20, kbps: 128, loudness: -16}
audio: {container: m4a, x264: veryfast, crf: 20, kbps: 192}
# The video is only a step on the way, so it is nearly lossless.
gif: {container: gif, x264: veryfast, crf: 10, kbps: 0, longer_side: 480, highest_rate: 60}
preview: {container: mp4, x264: ultrafast, crf: 27, kbps: 96, longer_side: 640, highest_rate: 60, is_draft: true}
