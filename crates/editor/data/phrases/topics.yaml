# Regular expressions, which ignore case and white space: how a part of the footage is named by what it is about, and
# wordings that change the sense of a clause.

# The topic follows. It runs to a punctuation mark, or to a `link` after which all words are known.
lead: >-
  \b(?: (?:(?:parts?|bits?|sections?|segments?|moments?|scenes?|portions?|passages?|everything|anything)\s+)?
  (?:where|when|in\swhich)\s+ (?:[a-z'’]+\s+){1,3}?
  (?: (?:talk|speak|chat)(?:s|ed|ing)?\s+about | spoke\s+about | discuss(?:es|ed|ing)? | (?:mention|explain)(?:s|ed|ing)? | describ(?:es?|ed|ing) )
  | (?:parts?|bits?|sections?|segments?|portions?|passages?|everything|anything|talk|discussion)\s+(?:that(?:\sis|'s|\stalks)\s+)?about )\s+
link: \s+(?:and|then|but|with|without|as|in|for|from|into|to|of|out|only|please)\b
stop: '[,;!?，。；！？\n] | \.(?:\s|$)'

# The topic is enclosed. A match without one is a word that only looks like a beginning.
enclosed: >-
  演讲|宣讲|主讲|讲[话座得稿错]|访谈|对谈|会谈|座谈|谈话|无聊
  | (?:[他她我]们?|主持人|嘉宾|老师)? 在? (?:讲到|讲解|讲|講|聊到|聊|谈到|谈论|谈|談|提到|说到|说起|介绍|讨论|关于|關於|有关)
  (?P<topic> [^的了，。；！？,;\s][^，。；！？,;]{0,29}? ) (?: 的?[那这]一?(?:段|部分)话? | 的(?:部分|片段|内容|地方|段落) )

# No topic holds one of these: "the part about 10 seconds in", "讲美食的视频里最精彩的部分".
no_topic: '^天$ | ^\d+\s*(?:s\b|sec|min|:) | \d\s*[秒分] | 的视频 | 剪成 | 剪出 | 精彩'

# A clause that holds this counts its times in the uncut footage.
original: '\b(?:original|source|raw|uncut)\b | 原[视視]频 | 原片 | 原素材 | 原始'

# A clause that holds this wants a part in the cut, and not that part alone.
includes: >-
  \binclud(?:e|es|ed|ing)\b | \bmake\s+sure\b | \bensure\b | \bput\b.*\bin\s*$ | \balso\b.*\boriginal\b
  | 包[含括] | 要有 | 得有 | 加[进進] | 原[片视視].*也

# Unless it also holds this.
only: '\b(?:only|just)\b | [只仅僅]'

# A file in a clause that holds this is in the cut already, so it is not to be added.
moves: '\b(?:moved?|shift)\b | [移挪] | [调調换換]到'

# With nothing to restore named, this is the opposite of undo, as in a program's menu.
redo: 恢[复復]

# "Undo everything" is more than one step.
everything: '\b(?:all|everything)\b | 全 | 所有'

# The time after "shorter" is the difference, and not the new length.
shorter_by: '\bby\b | 短[了个個]?\s*(?:\d|[一二两三四五六七八九十半]+[秒分])'

# Beside "shorter" or "longer", this means the cut that there is, and asks for no new one.
present_cut: '\b(?:the|this|my)\s(?:highlight|montage|slideshow|teaser|shorts) | [短长長](?:一?[点點些]|\s*\d) | 太[短长長] | [缩縮]短 | 加[长長]'
