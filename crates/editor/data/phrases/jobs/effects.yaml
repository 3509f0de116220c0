# Speed, fades, colour, titles and the watermark. speech.yaml explains the notation.

en:
  speed: speed, playback, playback (speed|rate), pace
  faster: speed up, speed (it|this|that|them|everything|things) up, sped up, speeding up, speedup, fast forward,
    accelerate, (increase|raise) the speed, timelapse, time lapse,
    (its|it is|i talk|he talks|she talks|the video is) (too|a bit|a bit too|really) (slow|slowly)
  slower: slow down, slow (it|this|that|them|everything|things) down, slowed down, slowed, slowdown,
    (reduce|decrease|lower) the speed,
    (its|it is|i talk|he talks|she talks|the video is) (too|a bit too) (fast|quickly)
  either mood=upbeat faster: faster, quicker
  either mood=calm slower: slower
  times: x, ×, times, times (as fast|speed|the speed)
  percent: "%, percent"
  factor=2: double (speed|time), (double|twice) the speed, twice as fast, double (its|the playback) speed
  factor=3: triple speed, triple the speed
  factor=0.5: half (the|) speed, half as fast, twice as slow, halve the speed, slow (motion|mo), slowmo, slomo, slo mo
  factor=0.25: quarter speed
  factor=1: (normal|regular|original|natural|usual) (speed|pace), real time
  filler: by, via, so (that|) (it|its) (looks|feels), looks, over, called, showing, shown, displayed, appear, appears,
    appearing, visible, stays, stay, (my|our) handle, stamp, effect, aesthetic
  fade: fade, fades, fading, faded, fade effect, fade effects, dip to black,
    (gentle|soft|slow|subtle|smooth|slight) (fade|fades)
  fade_in: (fade|fades|fading|faded) (it|the video|) (in|up) (from black|), fade from black, fadein, fade ins,
    (gentle|soft|slow|subtle|smooth|slight) fade in, (gently|slowly) fade in
  fade_out: (fade|fades|fading|faded) (it|the video|) out (to black|), (fade|fades|fading) (it|) to black, fadeout,
    fade outs, (gentle|soft|slow|subtle|smooth|slight) fade out, (gently|slowly) fade out
  fade_in fade_out: (fade|fades|fading|faded) (it|the video|) in (and|&|) out, fade in/out,
    fade (from and to|in from and out to) black, (gentle|soft|slow|subtle|smooth|slight) fade in and out
  filter: filter, filters, look, (colour|color) (grade|grading|filter|look|tone|tones|effect|correction), grade, graded,
    grading, tint, (colours|colors), tones, (subtle|slight) (filter|grade)
  look=natural: (natural|original|normal|true) (colour|color|colours|colors|look), (back to|in|full) (colour|color)
  either mood=calm look=warm: warm, warmer
  look=warm: warm (it|this|the colours|the colors) up, warm up the (colours|colors), golden hour, warmth
  look=cool: (cool|cold) (look|tone|tones|toned|colours|colors|filter|grade|tint|colour grade|color grade), cooler,
    colder, cold, bluish
  look=vivid: vivid, saturated, (colorful|colourful), (vibrant|punchy|punchier|richer) (colours|colors|look|filter),
    more vibrant, (colours|colors) pop, (boost|increase|bump up|more) (the|) (saturation|colours|colors),
    (colours|colors) (are|look) (dull|flat|washed out), (its|it is|it looks) (dull|washed out)
  either mood=upbeat look=bright: bright, brighter
  look=bright: brighten, brighten (it|this|) up, brightened, lighten (it|) (up|),
    (increase|raise|boost) the (brightness|exposure),
    (its|it is|the video is|the footage is|the picture is) (too|a bit|a little|a bit too|really) dark, underexposed
  either mood=epic look=cinematic: cinematic
  look=cinematic: (film|movie|filmic|hollywood) look, filmic, teal and orange, (look|looks) like a (movie|film)
  look=vintage: vintage, retro, old (film|school|fashioned|movie), sepia, vhs, (old|vintage) timey,
    nostalgic (look|filter)
  look=black_and_white: black (and|&|n) white, b&w, b/w, bw, monochrome, grayscale, greyscale, desaturate, desaturated,
    noir
  lut: lut, luts, (lut|cube|.cube) file, lookup table, look up table
  title: title, titles, title (card|screen|text|cards), heading, headline, (opening|intro) (title|text) (card|)
  title says: title:, titled, title (it|this), call it, title (card|) (called|is|of|should be), headline:, title card:,
    text:, with the title
  title end: (end|closing|ending|outro) (title|card|text)
  add: display
  watermark: watermark, watermarks, watermarked, water mark, (text|corner) watermark
  add watermark: watermark (it|this|them|these|everything)
  watermark says: watermark:, watermark text:, watermark (text|) is
  watermark image: logo, (channel|company|brand) logo, (image|logo|picture) watermark
  image: image, png
  corner=top_left: (top|upper) left (hand|)
  corner=top_right: (top|upper) right (hand|)
  corner=bottom_left: (bottom|lower) left (hand|)
  corner=bottom_right: (bottom|lower) right (hand|)
  aspect: corner, in the corner
  writing: on (the|) screen, onscreen

zh:
  speed: 速度, 播放速度, 变速, 语速
  faster: 加速, 加快, 快进, 快放, 提速, 调快, 放快, 变快, (速度|播放|视频|整体|语速|放得)(再|)快, 加(个|点)速, 开倍速,
    延时, (语速|说话|说得|讲得)(太|有点)慢, 太慢了
  slower: 减速, 放慢, 减慢, 调慢, 变慢, 降速, (速度|播放|视频|整体|语速|放得)(再|)慢, (语速|说话|说得|讲得)(太|有点)快,
    太快了
  times: 倍, 倍速, 倍速度
  factor=2: (加快|加速|快|提速)一倍, 双倍(速|速度), 速度(翻倍|加倍)
  factor=0.5: 慢动作, 慢放, 慢镜头, 半速, (放慢|减慢|慢|减速)(一倍|一半), 速度减半, 一半(的|)速度
  factor=1: 原速, 常速, (正常|原来|原始|原本)(的|)(速度|倍速|语速)
  filler: 以, 写, 叫, 持续, 停留, 出现
  fade: 淡化, 黑场过渡
  fade_in: 淡入, 渐入, 渐显, 渐现, 淡进
  fade_out: 淡出, 渐出, 渐隐, 渐黑, 淡出到黑(场|屏|色), 慢慢(变黑|黑掉)
  transitions: 淡入淡出(的|)(转场|过渡)
  filter: 滤镜, 调色, 色调, 调(个|一下|下)色, 色彩, 画风
  look=natural: 原色, (原来|原本|原始|自然|正常)(的|)(颜色|色彩|色调), 彩色
  either mood=calm look=warm: 温暖
  look=warm: 暖色, 暖色调, 暖调, 暖, 偏暖, 暖色系
  look=cool: 冷色, 冷色调, 冷调, 冷, 偏冷, 冷色系, 清冷
  look=vivid: 鲜艳, 鲜明, 艳丽, 高饱和, (提高|增加|加|拉高)(点|一点|一下|)饱和度, 饱和度(调|拉|)高,
    (颜色|色彩)(太|有点|比较)(淡|灰|寡淡), 浓郁
  either mood=upbeat look=bright: 明亮
  look=bright: 提亮, 亮, 增亮, (提高|增加|调高)(一点|一下|)亮度, 亮度(调|拉|)高, (太|有点|比较|偏)暗
  either mood=epic look=cinematic: 电影感, 有电影感, 电影的感觉, 像电影
  look=cinematic: 电影(色调|滤镜|风|风格|质感|调色|级), 大片感, 青橙(色调|)
  look=vintage: 复古, 复古风, 胶片(感|风|), 怀旧(滤镜|色调), 老电影, 做旧, 老照片
  look=black_and_white: 黑白, 黑白色, 灰度, 去色
  lut: lut文件, 调色(文件|预设)
  add: 套, 套上, 套用, 应用, 打, 贴, 贴上, 写上, 盖, 盖上
  title: 标题, 大标题, 片名, 片头(标题|文字), 标题文字, 标题卡
  title says: (标题|片名)(:|是|叫|写|为|就叫|就写|写上|写成|叫做|内容是|内容为|文字是)
  title end: 片尾(标题|文字)
  says: 写着, 内容(是|为), 上面写(着|), 文字(是|为)
  watermark: 水印, 浮水印, 文字水印
  watermark says: 水印(:|是|写|文字是|文字为|内容是|内容为|写上|写成|文字:)
  watermark image: 台标, 图片水印, 角标, 标志, 图标, 徽标
  image: (这|那)张图(片|)
  corner=top_left: 左上, 左上(角|方)
  corner=top_right: 右上, 右上(角|方)
  corner=bottom_left: 左下, 左下(角|方)
  corner=bottom_right: 右下, 右下(角|方)
  aspect: 角落, 角上
  writing: (两|三|四|五|六|七|八|几)个(大|)字, 这(三|四|五|六|七|八)个字
