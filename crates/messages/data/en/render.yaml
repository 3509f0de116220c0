# Errors and progress in rendering.
stage.checking: "Checking"
stage.rendering: "Rendering"

# What cannot be rendered
render.no_sound: "there is no sound to export; name a file that has some, or ask for a video"
render.gif.no_picture: "the recording has no picture to make a GIF of; name a video"
render.gif.too_long: "a GIF lasts at most {minutes} minutes; say which part to keep"
render.not_a_lut: "{path} is not a LUT that can be read; name a .cube or .3dl file"
render.music_silent: "{path} is silent where it would play; choose other music"
render.cannot_measure: "cannot measure loudness: {error}"

# Text and fonts
render.text.too_much: "the limit is {titles} titles, and {characters} characters for a title or watermark; use less text"
render.text.cannot_draw: "cannot draw {what}, \"{text}\": {why}"
render.text.title: "the title"
render.text.watermark: "the watermark"
render.text.subtitle: "the subtitle at {time}"
render.font.missing: "no installed font has \"{sample}\"; {remedy}"
render.font.install: "install {font} (Debian: {package})"
render.font.install_emoji: "install the newest Noto Color Emoji (Debian: fonts-noto-color-emoji)"
render.font.remove: "remove {code}, which is no standard character"

# Hardware encoders
render.encoder.not_built: "the encoder {name} needs {codec}, which this FFmpeg was built without; choose x264, or a build that has it"
render.encoder.fails: "the encoder {name} does not work here at {width}x{height} ({complaint}); choose x264"
render.encoder.fails_because: "the encoder {name} does not work here at {width}x{height} ({complaint}); {why}; or choose x264"
render.encoder.no_library: "its driver's library was not found: install the driver, or add its folder to the library path"
render.encoder.old_driver: "its driver is too old for this FFmpeg: update the driver"
render.encoder.no_card: "the driver sees no card"
render.encoder.denied: "the driver was denied something, perhaps by Clipwright's sandbox"
render.encoder.no_device_file: "if /dev/nvidia-uvm does not exist, run `nvidia-modprobe -u -c 0`"
render.still.no_picture: there is no picture to look at; name a video or a photo
