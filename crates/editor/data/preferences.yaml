# The fields of a brief that a preference can set, as JSON pointers or their beginnings.

# Whatever the footage.
sound: [/music, /mood, /tighten/, /sound/level, /sound/denoise, /effects/fade_, /length, /export/timelines]
# Only where there is a picture, in the footage and in the result.
picture: [/subtitles, /transitions, /shape, /fit, /sound/mute, /effects/look, /effects/watermark, /export/preset]
# Wherever subtitles are made.
captions: [/captions/]

# "Use yellow subtitles" says how they look. With one of these words it also says that there are to be some.
adding: [add, include, burn, with subtitles, with captions, with music, 加, 配上, 带]
