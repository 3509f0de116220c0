# How subtitles look, what they say and how they are delivered. speech.yaml explains the notation.

en:
  writing: text, texts, font, fonts, letters, lettering, (text|font) (size|colour|color), (on screen|onscreen) text,
    text overlay, type size
  aspect: colour, color, coloured, colored, size, sized, position, positioned, language
  filler: of the (screen|frame|picture), (so|so that) (theyre|they are|its|it is) (easier|easy) to read,
    (easier|easy) to read, readable, theyre, they, as (its|it is|they are|theyre) (spoken|said),
    as (i|we) (speak|talk|say it), his, her, their, correctly, properly,
    (got|gets|has|have|spelled|spelt) (it|that) wrong, (is|are) (spelled|spelt) wrong
  add subtitles: (subtitle|caption) (it|this|them|these|everything|the|my),
    (subtitle|caption) (the speech|the dialogue|whats said|what i say)
  given subtitles: (attached|provided|supplied|existing|own) (subtitles|captions|subs|srt|srt file|subtitle file),
    (this|these|my|our) (srt|vtt|ass|subtitle|caption|subtitles) (file|files), (this|my) (srt|vtt)
  style=word_by_word: word by word, karaoke, word level, per word, (one|a) word at a time,
    word (highlight|highlights|highlighting), word by word (highlight|highlights|highlighting|highlighted),
    (highlight|highlighting|light up) (each|every|the current|the spoken) word,
    (each|every) word (highlighted|lights up|lit up|lighting up), (highlight|highlighting) (the|) words,
    (words|each word) (light|lights|pop|pops) (up|), (highlight|highlighted) as (i|we) (talk|speak), highlighted words,
    (where|with|so|so that) (each|every|the) (word|words) (lights up|light up|is highlighted|are highlighted|pops up|pop up)
  style=word_by_word subtitles: (tiktok|reels|hormozi) style (captions|subtitles|subs),
    (animated|dynamic) (captions|subtitles)
  style=boxed: boxed, (black|dark|background|) box, (black|dark) (background|backing) (box|behind them),
    background (box|bar) behind them, box behind them, (on|with) a (black|dark) background,
    (dark|black|solid|semi transparent) (band|strip|banner|backdrop), (a|) background behind (them|the text)
  style=outlined: outlined, (black|) outline, (black|) stroke
  colour=white: white
  colour=yellow: yellow, gold, bright yellow
  colour=orange: orange
  colour=red: red
  colour=pink: pink
  colour=purple: purple, violet
  colour=blue: blue
  colour=green: green
  colour=black: black
  size=large: big, bigger, large, larger, huge, enlarge, (too|so) (small|tiny), increase the size
  size=large writing: (increase|bump up) the (font|text) (size|)
  size=large subtitles: increase the (subtitle|caption) size
  size=small: small, smaller, tiny, too (big|large)
  size=medium: medium, (normal|regular|default) (size|sized)
  position=top: top, up top, on top, upper, (up|higher) (to|at) the top, move (them|it) up
  position=middle: middle, (centre|center|centred|centered)
  position=bottom: bottom, bottom (center|centre|middle), lower third
  add delivery=burned: burn, burn in, (burn|bake) (them|it) (in|into the video|into the picture), bake in, bake,
    hardcode, hard code
  delivery=burned: (burned|burnt|baked) (in|into the video|into the picture|), hardcoded, hard coded
  delivery=burned subtitles: (hard|open) (subtitles|captions|subs), hardsubs, hardsub
  delivery=track: (soft|separate|toggleable|switchable|selectable|optional) (subtitle|subtitles|caption|) track,
    as a track, (subtitle|subtitles|caption) track, toggleable, switchable, selectable,
    (that|which|so|) (i|you|viewers|people|we) can (turn|switch|toggle) (them|it|) (off|on and off|on or off),
    (that|which) can be (turned|switched) off
  delivery=track subtitles: soft (subtitles|subs|captions), softsubs
  delivery=file: (separate|sidecar|external|standalone) (subtitle|subtitles|caption|) (file|files),
    (subtitle|subtitles|caption|captions) (file|files), sidecar, as a file
  delivery=file subtitles: (export|save|extract) (the|) (subtitles|captions|subs), external (subtitles|subs)
  format=srt: (separate|) (srt|.srt) (subtitle|) (file|files|), subrip
  format=vtt: (separate|) (vtt|.vtt|webvtt|web vtt) (subtitle|) (file|files|)
  format=ass: (ass|.ass) (subtitle|) (file|files|)
  script=simplified: simplified (characters|script|)
  script=traditional: traditional (characters|script|)
  script=simplified language=zh: simplified chinese (characters|)
  script=traditional language=zh: traditional chinese (characters|)
  translate: translate, translated, translating, translation, translations
  bilingual: bilingual, dual language, (two|both) languages, dual
  bilingual translate: (alongside|along with|together with|under|below|next to) the original (language|text|),
    (both|) the original and (the|a|its|) translation
  given glossary: glossary, (word|name|term) list, list of (names|terms)
  glossary: spelling, spellings, spell, name, names,
    (the|) (product|brand|company|guest|guests|hosts|host) (name|names), (misspelled|misspelt), typo, typos,
    (got|gets|get|spelled|misspelled) (my|the|his|her|our) name (wrong|)
  glossary names: glossary:, names:, name:, terms:, spelling:, spellings:, vocabulary:, (name|names) (is|are), spelled,
    spelt, (is|are|its|it is|should be) (spelled|spelt), (name|names) (is|are) (spelled|spelt), spell it, proper nouns:,
    spell (his|her|my|the) name
  make: should (read|say) as
  language=en: english
  language=zh: chinese, mandarin, mandarin chinese
  language=ja: japanese
  language=ko: korean
  language=es: spanish
  language=fr: french
  language=de: german
  language=it: italian
  language=pt: portuguese, brazilian portuguese
  language=ru: russian
  language=ar: arabic
  language=hi: hindi
  language=th: thai
  language=vi: vietnamese
  language=id: indonesian
  language=ms: malay
  language=tr: turkish
  language=nl: dutch
  language=pl: polish
  language=sv: swedish
  language=uk: ukrainian
  language=el: greek
  language=he: hebrew
  language=tl: tagalog, filipino
  language=cs: czech
  language=da: danish
  language=fi: finnish
  language=no: norwegian
  language=hu: hungarian
  language=ro: romanian
  language=bg: bulgarian
  language=hr: croatian
  language=sk: slovak
  language=ca: catalan
  language=fa: persian, farsi
  language=ur: urdu
  language=bn: bengali
  language=ta: tamil
  language=te: telugu
  language=sw: swahili
  speaks voice: (speech|dialogue|dialog|narration|voice|talking) (is|are) (all|) (spoken|) in,
    (the|) (speech|dialogue) is (spoken|)
  speaks original_sound: (audio|sound) is (all|) in
  speaks video: (interview|talk|lecture|podcast|conversation|meeting|voiceover) is (all|) in
  speaks unknown: (i|we|they|people|the speakers) (speak|are speaking|are talking in|talk in),
    (he|she|everyone|the speaker|the host|the guest) (speaks|is speaking|is talking in|talks in),
    (im|i am|hes|shes|theyre) (speaking|talking in), (spoken|speech|source|original|audio) language (is|),
    (spoken|speech|source|original|audio) language:, language spoken (is|), (its|it is|this is|) spoken in,
    language of the (speech|audio|video|recording) is
  is_spoken unknown: is spoken, is being spoken, is the spoken language
  spoken=null: (auto|) detect the (spoken|) language
  complaint: (are|is) (hard|difficult) to (read|see), (are|is) (covering|blocking|in the way of) (my|the|his|her) face,
    (cover|block) (my|the|his|her) face, i cant read

zh:
  writing: 文字, 字, 字体, 字号, 文本, 字样, 一行字
  aspect: 颜色, 大小, 位置, 样式, 效果, 语言, 醒目
  filler: 格式, 显示, 屏幕, 单独, 另存, 注意, (别|不要)写错, 写对, (识别|写)错了, 嘉宾, 主持人, (跟着|随着|跟随)(说话|语音|声音)
  given subtitles: (这个|这份|我的|现成的|自带的|附带的|我给的|提供的|我提供的)(srt|)(字幕文件|srt), (现成的|我给的|提供的|我提供的)字幕
  style=word_by_word: 逐字, 逐词, (逐字|逐词|单词|跟读)(高亮|变色|点亮|亮起), 卡拉ok(式|), 一个字一个字(地|的|)(亮|高亮|出现|变色|蹦), 说到哪(亮到哪|里亮到哪里)
  style=word_by_word subtitles: 动态字幕
  style=boxed: (黑色|深色|半透明|)(底框|底色|底板|背景框|背景条|底条), 黑底
  style=outlined: (黑色|)描边
  colour=white: 白色, 白
  colour=yellow: 黄色, 黄, 金色
  colour=orange: 橙色, 橘色, 橙
  colour=red: 红色, 红
  colour=pink: 粉色, 粉红色, 粉红, 粉
  colour=purple: 紫色, 紫
  colour=blue: 蓝色, 蓝
  colour=green: 绿色, 绿
  colour=black: 黑色
  size=large: 大, 大号, 放大, 加大, (太|有点)小
  size=small: 小, 小号, 缩小, (太|有点)大
  size=medium: 中号, 中等, 适中, 正常大小
  position=top: 顶部, 上方, 上面, 顶端, 最上面, 最上方, 上边, 靠上, 置顶, (上面|上方|顶部|上边)去,
    (屏幕|画面|视频)(的|)(顶部|顶端|上方|最上方|最上面)
  position=middle: 居中, 正中, 正中间, 中央, 正中央, (屏幕|画面)(中间|中央), 中部
  add position=middle: (放|放在|放到|移到|挪到|改到)中间
  position=bottom: 底部, 下方, 下面, 底端, 最下面, 最下方, 下边, 靠下, 底下, (下面|下方|底部|下边)去,
    (屏幕|画面|视频)(的|)(底部|底端|下方|最下方|最下面)
  add delivery=burned: 烧录, (烧|压|烧录|压制|嵌)(进|到|在|入)(视频|画面)(里|上|), 烧进去, 压制
  delivery=burned: 内嵌
  delivery=burned subtitles: 硬字幕
  delivery=track subtitles: 软字幕, 字幕轨, 字幕轨道
  delivery=track: 内封, (可以|可|能)(开关|关闭|关掉)的, (可以|可|能)关的
  delivery=file: 字幕文件, 外挂, 单独(的|一个|)(字幕|)文件
  delivery=file subtitles: (导出|提取)字幕, 字幕单独(导出|保存)
  format=srt: srt(格式|)(的|)(字幕文件|文件)
  format=vtt: vtt(格式|)(的|)(字幕文件|文件)
  format=ass: ass(格式|)(的|)(字幕文件|文件)
  script=simplified: 简体, 简体字
  script=traditional: 繁体, 繁体字, 正体, 繁中
  script=simplified language=zh: 简体中文, 简中
  script=traditional language=zh: 繁体中文, 正体中文
  translate: 翻译, 译, 翻
  bilingual: 双语, 中英, 中英文, 英中, 中英(文|)(双语|对照), 对照, 两种语言, 原文(和|加)译文
  bilingual language=ja: 中日, 中日(双语|对照), 日中
  bilingual language=ko: 中韩, 中韩(双语|对照)
  bilingual language=fr: 中法, 中法(双语|对照)
  bilingual language=de: 中德, 中德(双语|对照)
  bilingual language=es: 中西, 中西(双语|对照)
  bilingual language=ru: 中俄, 中俄(双语|对照)
  translate language=en: 中译英, 中翻英
  translate language=zh: 英译中, 英翻中, 汉化
  language=zh subtitles: 中字
  given glossary: 术语表, 词汇表, 人名表, (术语表|词汇表|人名表)(来|)校对
  glossary: 人名, 名字, 专有名词, 术语, 品牌名, 产品名, 错别字, 错字, 写法, 拼写, 地名
  glossary names: (人名|名字|专有名词|术语|术语表|词汇表|品牌名|产品名|地名|正确写法)(:|是|有|叫|写作|包括|写成|应该是)
  misheard: (被|)(写|识别|听|打)(错|)成了, 被(写|识别|听)成, (写|识别|听)错成
  make: 应该是, 应为, 应该为, 应当是, 应该写成, 要写成
  language=en: 英文, 英语
  language=zh: 中文, 汉语, 普通话, 国语
  language=ja: 日文, 日语
  language=ko: 韩文, 韩语
  language=es: 西班牙(语|文), 西语
  language=fr: 法语, 法文
  language=de: 德语, 德文
  language=it: 意大利(语|文)
  language=pt: 葡萄牙(语|文), 葡语
  language=ru: 俄语, 俄文
  language=ar: 阿拉伯(语|文)
  language=hi: 印地(语|文)
  language=th: 泰语, 泰文
  language=vi: 越南(语|文)
  language=id: 印尼(语|文), 印度尼西亚语
  language=ms: 马来(语|文)
  language=tr: 土耳其(语|文)
  language=nl: 荷兰(语|文)
  language=pl: 波兰(语|文)
  language=sv: 瑞典(语|文)
  language=uk: 乌克兰(语|文)
  language=el: 希腊(语|文)
  language=he: 希伯来(语|文)
  language=tl: 菲律宾语, 他加禄语
  language=cs: 捷克(语|文)
  language=da: 丹麦(语|文)
  language=fi: 芬兰(语|文)
  language=no: 挪威(语|文)
  language=hu: 匈牙利(语|文)
  language=ro: 罗马尼亚(语|文)
  language=bg: 保加利亚(语|文)
  language=hr: 克罗地亚(语|文)
  language=sk: 斯洛伐克(语|文)
  language=ca: 加泰罗尼亚(语|文)
  language=fa: 波斯(语|文)
  language=ur: 乌尔都(语|文)
  language=bn: 孟加拉(语|文)
  language=ta: 泰米尔(语|文)
  language=te: 泰卢固(语|文)
  language=sw: 斯瓦希里(语|文)
  speaks unknown: (源|原|原始|口语|说话|说话的|语音|原声|音频|识别|说的|讲的)语言, (源|原|语音|识别)语言:, 语种, 讲的是,
    (对白|对话|旁白|解说)(都|)是, (说话|讲话)用的是
  is_spoken unknown: (来|)识别
  spoken=null: 自动(识别|检测|判断)(语言|语种)
  complaint: 挡(脸|住脸|住人|到脸|住画面)(了|), 看不清(楚|)
  style=boxed subtitles: 字幕(加|带|用|要)(个|上|)黑色(的|)背景, 字幕(加|带)(个|)(底|背景)
  add: 往(上|下)(挪|移|放|调)
