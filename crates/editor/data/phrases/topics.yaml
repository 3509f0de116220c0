# How a part of the footage is named by what it is about. These are regular expressions that ignore case and white space.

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
