# Montages, and changes to numbered clips. speech.yaml explains the notation.

en:
  montage: (photo|video|music|travel|beat|vacation|holiday|wedding|birthday|trip|family|) (montage|slideshow|slide show),
    (montage|slideshow) (of|from) (my|our|the) (summer|family|road|ski|) (holiday|holidays|vacation|trip|travels|wedding|birthday|party|weekend|honeymoon|graduation|summer|year|day) (photos|pictures|clips|videos|footage|),
    (these|my|the) (photos|pictures|pics) into a (video|movie), mashup, mash up,
    (cut|cuts|cutting|edit|edited|sync|synced|time|timed|match|matched) (it|them|these|this|everything|the cuts|the clips|the photos|these clips|these photos|) (to|on|with) the (beat|beats|rhythm),
    (cut|cuts|edit|edited|sync|synced|time|timed) (it|them|these|this|everything|the cuts|the clips|the photos|these clips|these photos|) to the (music|song),
    (to|on|with) the (beat|beats), on (every|each) beat, on beat, beat (sync|synced|matched|cut|edit),
    (in time|in sync) with the (music|beat|song),
    (so|so that|with|) (the|) cuts (land|fall|landing|hit|are) on the (beat|beats),
    (that|so it|so they|to) (match|matches|follow|follows) the (beat|rhythm), photo (dump|reel)
  piece: shot, scene, photo, photos, picture, pictures, pic, pics, slide, slides, images, stills
  videos: (photos|pictures|pics) and (videos|clips), (videos|clips) and (photos|pictures|pics), folder, album,
    camera roll, (vacation|holiday|trip|travel|wedding|family|birthday|phone) (photos|pictures|pics|clips|videos)
  th: st, nd, rd, th
  nth=3: third
  nth=4: fourth
  nth=5: fifth
  nth=6: sixth
  nth=7: seventh
  nth=8: eighth
  nth=9: ninth
  nth=10: tenth
  piece nth=1: (the|) first one
  piece nth=2: the second one
  piece nth=-1: (the|) (last|final) one
  nth=-2: second (to|) last, next to last, penultimate
  piece nth=1 nth=2: first (two|2) (clips|shots|scenes|photos)
  piece nth=1 nth=2 nth=3: first (three|3) (clips|shots|scenes|photos)
  piece nth=-2 nth=-1: last (two|2) (clips|shots|scenes|photos)
  piece nth=-3 nth=-2 nth=-1: last (three|3) (clips|shots|scenes|photos)
  filler: number, numbers
  add transitions: (crossfade|cross fade|dissolve) (them|these|between them|the clips|between the clips)
  at: (can|should|must|has to|needs to) go at
  add to: (can|should|must|has to|needs to) go to the
  add: move, moved, shift, place, bring, (should|must) (come|be placed), goes, comes
  end: the back
  change swap: swap, switch, exchange, swap around, trade
  swap: (switch|swap|trade) places
  order: order, reorder, re order, rearrange, arrange, sequence, (start|open|begin|lead) with
  add end: (end|finish|close) (with|on), append
  add start: prepend
  reverse: (reverse|flip|invert) (the|their|) (clip|clips|) order, reverse the (clips|photos|shots|sequence),
    (reverse|reversed|opposite) order, order reversed
  other: something else, another, another (one|moment|shot|clip|part), (a|) different (one|moment|shot|clip|part),
    a better one
  change: in place of

zh:
  montage: (旅行|旅游|假期|度假|婚礼|生日|毕业|聚会|日常|家庭|宝宝|年度|美食|风景)(的|)(混剪|卡点|相册视频|电子相册),
    (照片|图片|相片)(做|剪|变)成(一个|个|)视频, 卡点, 踩点, 混剪, 蒙太奇, 幻灯片, (电子|音乐|动态)相册, 相册视频, 卡(节奏|节拍|拍子|着节奏|着拍子|上点),
    踩(节奏|节拍|着节奏|着节拍|着鼓点), 音乐卡点,
    (跟着|跟随|按|按照|随着|配合|对准|卡着|踩着|根据)(音乐|音乐的|)(节奏|节拍|鼓点|拍子)(来|)(剪|剪辑|切|切换|),
    (跟着|卡着)音乐(剪|切|剪辑|)
  piece: 镜头, 照片, 图片, 相片, 张
  videos: 文件夹, (照片|图片)(和|跟|与)视频, 视频(和|跟|与)(照片|图片), 相册, (旅行|旅游|婚礼|生日|宝宝)(的|)照片
  nth=-1: 最后(一|那)(段|个|张|条)
  piece nth=1 nth=2: (前|头)两(段|个片段|个镜头|张|个视频)
  piece nth=1 nth=2 nth=3: (前|头)三(段|个片段|个镜头|张|个视频)
  piece nth=-2 nth=-1: (后|最后)两(段|个片段|个镜头|张|个视频)
  piece nth=-3 nth=-2 nth=-1: (后|最后)三(段|个片段|个镜头|张|个视频)
  nth=1: 第一(个|段|条|支)
  from_last: 倒数
  add: 移, 移动, 挪, 摆
  add to: 提到, 排到, 排在, 放在, 调到, 换到, 接到, 接在
  highlight short: (精华|高光|集锦)再短
  add start: 最前面(加|加上|插入|放)
  first: 最前
  swap: 对调, 对换, 互换, 交换, 调换, (对调|互换|交换|调换|换)(一下|下|个|)(位置|顺序)
  order: 顺序, 排序, 排列, 重排, 次序
  filler: 按, 按照, 位, 播放
  reverse: 倒序, 逆序, 顺序(倒|反|颠倒|调转|反转)(过来|一下|), (颠倒|反转|倒转)(一下|)(片段|)(的|)顺序, 倒着排
  change: 换掉, 替换掉
  change other: 换(成|)(别的|其他的|另一段|另一个)(片段|镜头|画面|)
