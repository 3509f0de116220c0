# What a preference can set: a tool, to ask for it or refuse it, or `tool.argument`. An entry that ends in `.` or `_`
# stands for all that begin with it.

# Whatever the footage.
sound: [recommend_bgm, tighten., adjust_sound.level, adjust_sound.denoise, add_effects.fade_, export_video.timelines]
# Only where there is a picture, in the footage and in the result.
picture: [generate_subtitles, add_transitions, reframe_video., adjust_sound.mute, add_effects.look, add_effects.watermark,
  add_effects.watermark_, export_video.preset]
# Wherever the tool is used. They do not ask for it.
styles: [generate_subtitles., recommend_bgm.mood, select_segments.duration]

# "Use yellow subtitles" says how they look. With one of these words it also says that there are to be some.
adding: [add, include, burn, with subtitles, with captions, with music, 加, 配上, 带]
