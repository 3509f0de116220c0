# Errors and progress in rendering.
stage.checking: "正在检查"
stage.rendering: "正在生成"

# What cannot be rendered
render.no_sound: "没有可导出的声音；请指定一个带声音的文件，或改为导出视频"
render.gif.no_picture: "这段录音没有画面，无法做成 GIF；请指定一个视频"
render.gif.too_long: "GIF 最长 {minutes} 分钟；请说明要保留哪一段"
render.not_a_lut: "无法把 {path} 作为 LUT 读取；请指定 .cube 或 .3dl 文件"
render.music_silent: "{path} 中要用到的部分没有声音；请换一首音乐"
render.cannot_measure: "无法测量响度：{error}"

# Text and fonts
render.text.too_much: "标题最多 {titles} 个，每个标题或水印最多 {characters} 个字；请精简文字"
render.text.cannot_draw: "无法显示{what}“{text}”：{why}"
render.text.title: "标题"
render.text.watermark: "水印"
render.text.subtitle: "位于 {time} 的字幕"
render.font.missing: "已安装的字体里都没有“{sample}”；{remedy}"
render.font.install: "请安装 {font}（Debian 软件包：{package}）"
render.font.install_emoji: "请安装最新版的 Noto Color Emoji（Debian 软件包：fonts-noto-color-emoji）"
render.font.remove: "{code} 不是标准字符，请删掉它"

# Hardware encoders
render.encoder.not_built: "编码器 {name} 需要 {codec}，但当前的 FFmpeg 编译时没有包含它；请改用 x264，或换一个包含它的 FFmpeg"
render.encoder.fails: "编码器 {name} 在本机无法编码 {width}x{height} 的画面（{complaint}）；请改用 x264"
render.encoder.fails_because: "编码器 {name} 在本机无法编码 {width}x{height} 的画面（{complaint}）；{why}；也可以改用 x264"
render.encoder.no_library: "找不到驱动程序的库：请安装驱动，或把它所在的文件夹加入库路径"
render.encoder.old_driver: "驱动版本太旧，不支持当前的 FFmpeg：请更新驱动"
render.encoder.no_card: "驱动没有检测到显卡"
render.encoder.denied: "驱动的某项操作被拒绝，可能是受 Clipwright 沙箱的限制"
render.encoder.no_device_file: "如果 /dev/nvidia-uvm 不存在，请运行 `nvidia-modprobe -u -c 0`"
render.still.no_picture: 没有可看的画面；请指定视频或照片
