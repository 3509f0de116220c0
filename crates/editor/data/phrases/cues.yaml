# Wordings that change the sense of the clause that holds them. topics.yaml explains the notation.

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

# What follows says what the last request was to mean.
corrects: '^(?:\W*(?:no|nope|not\sthat|sorry|不是|不[对對]))*\W*(?:(?:what\s)?i\smeant?(?:\s(?:was|is))?\b | 我是[说說] | 我[说說]的是 | 我的意思是)[\s:：,，]*'

# No plain wording has a slot for an exception, so a clause with one is not done by its meaning.
excepts: >-
  \b(?:(?:anything|everything|all)\sbut|except|apart\sfrom|other\sthan|not\sonly|(?:is|are)\smissing\W*$)
  | 除了 | [以之]外 | 不是\w+的(?:[镜鏡][头頭]|[画畫]面|片段|部分)
