# The frame's shape, export presets and timelines. speech.yaml explains the notation.

en:
  nine_sixteen: "9:16"
  shape=9:16: vertical, vertically, portrait, upright, (vertical|portrait) (mode|orientation), 9x16, 9 by 16, 9/16,
    (for|to fit|fits) (a|my|) (phone|phones|mobile) (screen|screens|), phone (format|size|screen), story format, tall
  shape=1:1: square, 1:1, 1x1, 1 by 1, square (it|this) (up|off)
  shape=4:5: 4:5, 4x5, 4 by 5, 4:5 portrait, portrait 4:5
  shape=16:9: landscape, horizontal, horizontally, widescreen, wide screen, wide, 16:9, 16x9, 16 by 9,
    landscape (mode|orientation)
  shape=source: (original|same|source) (aspect ratio|aspect|ratio|shape|framing|orientation|frame)
  crop: crop, cropped, cropping, reframe, reframed, reframing, re frame, resize, resized, reformat
  filler: format, formatted, optimized, optimised, ready, friendly, settings, preset, mp4, an mp4,
    (to|and|so i can|im going to|i want to|i will|ill|going to|gonna|for) (post|upload|publish|share|posting|uploading) (it|this|them|) (on|to|),
    (this|it) is (going|for), (its|it is) going, (can|should|must|will|has to|needs to) go (on|onto|to|in|up on|out on),
    upload, post, publish, channel, account, feed, page,
    (so|so that) i can (check|see|review|watch) (it|) (first|), to (check|review) (it|first|),
    (to|and|so i can|i will|ill|i want to|so we can|so my editor can) (finish|continue|keep working on|open|import|tweak|refine|grade|work on) (it|this|the edit|editing|) (up|off|) (in|into|myself in),
    my editor, (that|) i can (open|import) (in|into)
  fit=follow: (follow|follows|following|track|tracks|tracking) (the|my|his|her|our|their|whoever is|) (face|faces|speaker|speakers|subject|person|action|talking|speaking),
    (follow|follows|following|track|tracking) (me|him|her|us), (face|speaker|subject|auto) (tracking|tracked|follow),
    (auto|smart) (reframe|crop), (fill|fills|filling) the (frame|screen), full screen,
    (keep|keeping|keeps) (me|him|her|us|my face|the face|his face|her face|the speaker|the subject|the person) (in frame|in the frame|in shot|in view|centered|centred|in the center|in the middle),
    (centered|centred|center|centre|focus|focused) on (me|my face|the face|the speaker|the subject),
    (so|so that) (i|he|she|the speaker|my face) (stay|stays|am always|is always) (in frame|in the frame|in shot|centered|centred),
    (without|dont|do not) (cutting|cut) (off my|my) (head|face) (off|),
    (me|speaker|face) (centered|centred|in frame|in the middle)
  fit=blur: (blurred|blurry|blur|blurred out) (background|backdrop|bg|sides|edges|bars|fill|borders|padding),
    blur the (background|sides|edges), background blur, (sides|edges|background) blurred, blur fill,
    fill (the|) (sides|background|rest) with (a|) blur, (keep|show) the (whole|full|entire) (frame|picture)
  fit=bars: (black|) (bars|borders), letterbox, letterboxed, letterboxing, pillarbox, pillarboxed, pad (it|) with black
  preset=standard: (full|normal|standard|final|high|best) quality, (regular|normal|standard) (video|export|mp4)
  preset=youtube: youtube, yt, you tube
  preset=douyin: tiktok, tik tok, douyin, instagram, insta, ig, (instagram|ig|insta) (reel|story|stories), a reel,
    (instagram|ig|insta|) reels (format|version|size|shape|ready), kuaishou,
    (for|on) (instagram|ig|insta|) reels, (for|on) (youtube|yt|) shorts,
    (can|should|must|will|has to|needs to) go (on|onto|to|up on|out on) (youtube shorts|yt shorts|shorts|reels),
    (can|should|must|will|has to|needs to) go (on|onto|to|up on|out on) (instagram|ig|insta) reels,
    (put|post|upload|share|publish) (it|this|this video|) (on|onto|to|up on) (youtube shorts|yt shorts|shorts|reels|instagram reels|ig reels),
    (i want to|so i can|im going to|going to|to|and) (post|upload) (it|this) (on|to) (youtube shorts|shorts|reels|instagram reels)
  preset=bilibili: bilibili, bili
  preset=podcast: (as|for|into|to) (a|my|the|our|) podcast (episode|),
    podcast (version|preset|format|audio|ready|export|mp3|loudness|settings), (make|create|export) (it|) a podcast,
    (for|on|to) (spotify|apple podcasts)
  preset=audio: (audio|sound) only, (only|just) (the|) (audio|sound), the (audio|sound) only,
    (audio|sound) (file|version), mp3, m4a, as audio, (only|just) (want|need|export|give me|keep) the (audio|sound),
    rip the audio, give me the audio, (strip|drop|remove|lose) the (picture|visuals), to audio
  preset=gif: (animated|looping|) (gif|gifs|.gif)
  preset=preview: (low res|low resolution|low quality|rough|fast|draft|small) (preview|render|export|copy), preview,
    draft (quality|version), low (res|resolution), proxy, (low res|low quality|low resolution|rough) version,
    low res draft, test render, sneak peek
  timeline: timeline, timelines, project, project (file|files), edit decision list
  given timeline: (this|attached|my) (timeline|otio|otio file|otio timeline)
  timeline=otio: (otio|.otio|opentimelineio|open timeline io) (file|)
  timeline=fcpxml: (fcpxml|.fcpxml|fcp xml|fcpx|fcp|final cut|final cut pro|final cut pro x|davinci|da vinci|davinci resolve|resolve) (xml|) (file|)
  timeline=premiere: (adobe|) (premiere|premier|pr) (pro|) (xml|) (file|), (fcp7|fcp 7|final cut 7) xml,
    (an|as) xml (file|) for premiere (pro|), xmeml
  render: render, rendering, rendered, render (it|this|) out, re render,
    final (export|render)
  not render: (no|without|without the|without a|skip the|not the|dont need the|dont need a|dont want the|no need for the|no need for a|dont export the|dont export a) (rendered|) video (file|)
  aspect: aspect ratio, aspect, ratio, orientation, sides, edges, the empty space, xml, xml file
  with fit=blur: with (a|) blur
  not fit=blur: (no|without|without the) blur
  remove fit=blur: (remove|lose|drop) the blur

zh:
  only keep: 只要, 只需要, 只留
  only want: 只想要
  shape=9:16: 竖屏, 竖版, 竖向, 竖着, 竖的, 竖构图, 竖幅, 直式, 直屏, 9比16, 九比十六, 手机(全屏|竖屏), 适合手机(看|观看|), 手机(上|)(看|刷|观看)的, 竖
  shape=9:16 video: 竖视频
  shape=1:1: 方形, 正方形, 方屏, 方的, 1比1, 一比一
  shape=4:5: 4比5, 四比五
  shape=16:9: 横屏, 横版, 横向, 横着, 横的, 宽屏, 横式, 16比9, 十六比九
  shape=source: (原|原来|原来的|原始|原本的|原有)(比例|画幅|尺寸|画面比例)
  crop: 重新构图, 裁切, 裁画面, 裁剪画面
  filler: 规格, 预设, 参数, 平台, 发, 发到, 发布, 发布到, 上传, 上传到, 传, 传到, 投稿, 投, 用来, 用于, 拿来, 准备, 打算, 适配, 始终, 一直, 模式, 看看, 看(一下|下|一眼), 看看效果, 快速, (继续|接着)(剪|精剪|编辑|调|修|剪辑|精修|做), 精修, (能|可以)(打开|导入|用)的, 导入, 剪辑师, 自己
  fit=follow: (跟随|跟着|跟踪|追踪|跟住|对准|锁定|跟拍|跟)(着|)(人脸|脸|人物|人|主体|说话人|说话的人|我|主播|我的脸)(走|动|移动|), (人脸|人物|主体)(跟随|跟踪|追踪|居中), 铺满(屏幕|全屏|画面|), (人|人脸|人物|脸|我|主体)(要|)(始终|一直|)(保持|)在(画面|镜头|屏幕)(里|中|中间|中央|内), 智能(裁剪|裁切|构图), (人|人脸|人物|脸|我|主体)(要|得|)(始终|一直|)(保持|)(在中间|居中|在正中间), (别|不要)把(人|脸|头)(裁|切|剪)(掉|没|出去), 镜头(跟着|跟随)(人|我|人脸)(走|)
  fit=blur: (模糊|虚化|毛玻璃|高斯模糊)(的|)(背景|填充), 背景(用|做|要|)(模糊|虚化), (两边|两侧|上下|四周)(用|做|)(模糊|虚化), (保留|保持)完整画面
  fit=bars: 黑边, 黑色(背景|)填充, 黑条
  add fit=bars: 留黑边
  preset=standard: 正式版, 高清(版|), (正常|完整|标准)(画质|质量)
  preset=youtube: 油管
  preset=douyin: 抖音, 快手, 视频号, 小红书, 发(到|)( |)(ig |instagram |)reels
  preset=bilibili: b站, 哔哩哔哩, 小破站
  preset=podcast: 播客, 小宇宙, 喜马拉雅
  preset=audio: 纯音频, 音频文件, 音频版, (只要|仅|只导出|只保留|只留|只需要|只输出)(音频|声音), (转|转换|导出|输出|存|导)(成|为)音频, (不要|去掉)画面, 音频就行
  preset=gif: 动图, 表情包, gif图
  preset=preview: 预览, (快速|低清|低画质|低分辨率)(的|)(预览|版), 样片, 小样, 草稿, 低清, 低画质
  timeline: 时间线, 时间轴, 工程, 工程文件, 项目文件
  given timeline: (这个|这条|这份)(时间线|时间轴|otio|工程)
  timeline=fcpxml: 达芬奇, (达芬奇|fcp|final cut)(的|用的|)xml
  timeline=premiere: (pr|premiere)(的|用的|能用的)xml
  render: 渲染, 出片, (正式|最终)(导出|输出|渲染), (导出|输出)(最终|最终的)(版|版本|视频|成片)
  not render: (不要|不用|不需要|无需|不必|别|不)(导出|出|生成|输出)(视频|成片), (不要|不用|不需要|无需)(视频|成片), (视频|成片)(就|)(不用|不要)(了|导出|)
  aspect: 比例, 画幅, 尺寸, 画面比例, 两边, 两侧, 四周, 空的地方, 填充, 补齐, 填满, xml, xml文件
  not fit=blur: (不要|别|不用)(模糊|虚化)
  video: (这|那)(期|个|段|集)播客, 我的播客, 播客(录音|音频)
  extract: 导
