# How people say that something is to last, or is to be forgotten. These are regular expressions that ignore case and
# white space. All but `breaks`, `quotes` and those that say otherwise are matched at the start of a clause.

# No pattern: every statement holds one of these. Most requests hold none, and then no pattern is compiled.
hints: >-
  always, never, t ever, now on, today on, forward, future, henceforth, default, a rule, every time, for all, remember, in mind,
  note that, forget, stop using, i prefer, i like, 以后, 以後, 今后, 今後, 往后, 从现在, 从今, 总是, 總是, 始终, 永远, 一律, 每次, 默认, 默認, 记, 記, 忘, 喜欢

quotes: '"[^"]*" | “[^”]*” | ‘[^’]*’ | 「[^」]*」 | 『[^』]*』 | 《[^》]*》 | `[^`]*` | \B''[^'']*''\B'

# Between clauses. The group `end` also ends a sentence.
breaks: >-
  \s* (?: (?P<end> [.!?]+ (?:\s+|$) | [。！？；;\n]+ ) | (?: ,(?:\s+|\b{start}) | [，、] | \s[-–—]\s ) \s*
  (?: (?:and|but|then|also|now)\s+ | 然后|并且|而且|另外|还有|但是 )* | \s (?: (?:and|but|then)\s+ )+ (?:also\s+)? | 然后|并且|而且 ) \s*

# Anywhere in a clause: what follows in its sentence is somebody else's words, or a text to show.
reported: >-
  \b(?:says?|said|saying|reads?|titled?|called|quote|transcript)\b | [:：]\s*(?:\D|$) | 说 | 写着 | 标题

politeness: >-
  (?: (?:please|thanks|thank\syou|also|and|oh|ok|okay|btw|by\sthe\sway|(?:can|could|would|will)\syou|you\sshould|i\swant\syou\sto)\b[\s,]*
  | 谢谢|请你?|麻烦你?|帮我|另外|对了|我希望|希望 )*

# It lasts, whatever follows.
lasting: >-
  (?: (?:from\s(?:now|today)\son(?:wards?)?|going\sforward|in\s(?:the\s)?future|henceforth|by\sdefault
  |(?:for|on|in)\s(?:all\s)?(?:of\s)?(?:my\s)?future\s\w+|for\sall\s(?:of\s)?my\s(?:videos|edits)|as\sa\srule)\b
  | 我?(?:从今以后|从今往后|从(?:现在|今天)(?:起|开始)|以后|以後|今后|今後|往后) [\s,，]* (?:我?的?所有的?视频|我?的?视频)?
  (?:请|都|一律|全部|统一|每次|默认|总是|一直|帮我|给我|记得)* ) [\s,，:：]*
# "第10秒，以后的都不要" is about a time in the footage.
after_that: (?:以后|以後|往后) 的? (?:部分|内容|片段)? (?:全部?|都)* (?:不要|删|剪|去|保留|留)[掉除下]?了?$
# At the end of a clause.
lasting_after: >-
  [\s,]+ (?:from\snow\son|going\sforward|in\s(?:the\s)?future|by\sdefault|every\stime|always)
  | [\s,，]* (?:以后|今后)都?(?:这样|这么做|如此)
# Amid a clause that the rules understand, of which the groups stay.
lasting_within: >-
  (\s) (?:should|must)\s+always\s+(?:be\s+)? | \ball\s(?:of\s)?(my\s)future\s
  | (字幕|视频|音乐|配乐|片子)(?:以后|今后)(?:都|一律|全部|统一)
# It lasts if the rules understand it and there is nothing to edit.
taste: i\s+(?:prefer|like)\b | 我喜欢
# It lasts if an order follows: "always use", but not "always shaky".
habit: >-
  (?: (?:remember\sto\s+|i\s+(?:will\s+)?)?always\b | every\stime\b,?
  | 我?(?:总是|總是|始终|永远|一律|每次都?|默认|默認)(?:都|请|帮我|给我)* ) \s*
never: (?:i\s+)?(?:never|(?:don['’]?t|do\snot)\sever)\s+
order: >-
  (?:use|add|make|keep|put|give|want|like|prefer|need|answer|reply|respond|write|speak|call|address|ask|tell|show|include
  |export|render|save|cut|trim|remove|leave|start|end|open|begin|finish|avoid|be|choose|pick|set|burn|check|cite|sign|send
  |e-?mail|text|phone|contact)\b
  | 不?(?:要|用|使用|加|做|剪|保留|去掉|删|导出|输出|回答|回复|叫|称呼|把|先|选|配|喜欢) | 别

# The next four say only when or for what another clause holds. The third is found at a clause's end.
condition: (?:if|when(?:ever)?|before|after|once|while|whilst|where|in\scase)\b | 如果|要是|假如|若|只要|当|遇到|凡是 | .*(?:的话|的时候)$
exception: >-
  (?:unless|except(?:ing)?|excluding|barring|provided|providing|assuming|(?:as|so)\slong\sas|(?:apart|aside)\sfrom|other\sthan
  |subject\sto|on\scondition|until|till)\b | 除非|除了|除去|前提|条件是|直到
exception_after: \b(?:aside|excepted|excluded|only)$ | (?:除外|例外|[以之]外|不算|为限|为止|才行|才可以)$
scope: for\b | 对于|针对
# It reads like one of those, and limits nothing.
no_limit: (?:if\s(?:possible|you\scan|you\sdon['’]?t\smind)|for\s(?:me|(?:the\s)?future|reference|the\srecord))\b | (?:如果)?可以的话|如果可以
# Also found in the break before a clause.
contrast: \b(?:but|however|though|although)\b[\s,]* | 但是?|不过|可是|只是
# It narrows the rule before it, even from a sentence of its own.
narrowing: >-
  (?:only|up\sto|at\s(?:most|least)|(?:no|not|never|nothing)\s(?:more|less|over|above|under|below|for|on|if|when)|just\s(?:for|not|under|up|those|the)
  |skip|exclude|leave\sout|ask\sme|check\swith)\b | 只|仅|限|最多|最少|至多|至少|不超过|不包括|不含|先问
# Anywhere in a clause: it sets a bound or a condition.
limit: >-
  \b(?:if|unless|except|only|limit(?:ed)?|max(?:imum)?|min(?:imum)?|cap(?:ped)?|exceeds?|than|ones|at\s(?:most|least)|or\s(?:less|more))\b
  | \b(?:under|over|above|below|within|up\sto)\s\S*[0-9]
  | 如果|除非|超过|超出|[大小高低多少]于|不到|以[内上下]|之内|[天时]内|[上下]限|封顶|仅限|只限
# Anywhere in a rule: it has a condition, with which an "and" may go on.
conditional: \b(?:if|when(?:ever)?|unless)\b | 如果|除非|只要
# The next three go on with the statement before them: they qualify it, say how to speak, or are one more item of a list.
qualifier: >-
  (?:with(?:out|in)?|in|at|on|for|from|to|by|during|between|under|over|above|below|near|behind|opposite|minus|including|even|especially|otherwise
  |or|not|no|as|like|preferably|because|since|don['’]?t|do\snot)\b | 不管|无论|不论|即使|哪怕|尤其|或者|因为|包括|否则|不要|不带|不用|别
manner: (?:use|be|answer|reply|respond|speak|address|cite|sign|keep\s(?:answers|replies|things)|avoid|include)\b | 用|使用|语气|尽量|保持|回答|回复
list_item: '^(?: [a-z''’-]+ | \p{Han}{1,2} )$'
# A question without its mark, unless it is a relative clause.
asking: >-
  (?:what|how|why|which|who)\b | (?:when|where)\s(?:is|are|was|do|does|did|will|can|should)\b | (?:is|are|does|did|should|can)\s(?:i|it|there|the|my|you)\b
  | .*(?:什么|怎么|为啥|多少|哪[个里种儿])
relative: (?:which|who|that)\s(?:i|we|you|my|the|can|will|had|\w+s|\w+ed)\b | 不管|无论|不论
# A verb that no list here has, known by the object after it.
imperative: '[a-z]*[a-fh-z]\s(?:me|us|my|our|the|an?|all|everything|it|them)\b'
# It opens with the character of a verb, and names a thing.
noun: \p{Han}{1,3}(?:路|街|大道|巷) | \p{Han}{1,4}是
# What opens like this is no fact.
wish_for_now: (?:i|we)(?:\s(?:\w+\s)?(?:want|need)|(?:\swould|['’]d)\slike)\b | 我们?(?:要|想|需要)
# It opens something that may be meant to be done once.
action: >-
  (?:(?:just|please|now|so|simply|instead)\s+)*
  (?:refund|cancel|send|pay|book|order|delete|remove|close|open|ship|return|e-?mail|call|create|update|change|check|find|look|get
  |give|tell|show|run|fix|stop|unsubscribe|transfer|buy|sell|write|list|translate|summari[sz]e|reset|schedule|make|keep|cut|trim|do
  |explain|describe|compare|suggest|recommend|help|escalate|track|draft|search|name|drop|swap|move|zoom)\b
  | 直接|马上|赶紧|立刻|立即|顺便|现在|请|帮我|给我|把|退|取消|发|查|删|订|付|转|解释|告诉|介绍|推荐|写|翻译|总结
# Anywhere in a clause: it names one thing or one time, so it is no rule.
particular: '[0-9] | \b(?:this|these|that|it|now|today|tomorrow|my|our)\b | 这 | 這 | 那 | 现在 | 今天 | 明天 | 我的 | 一下 | 顺便'
# Anywhere in a clause: it names one order or the like by its number.
numbered: >-
  \b(?:order|ticket|invoice|booking|case|parcel)\s(?:\#|no\.?\s?|number\s)?[0-9]+\b
  | (?:订单|工单)号?\s*[0-9]+(?:$|[^0-9天个小分元块件]) | [0-9]+号(?:订单|工单)
# Anywhere in a clause: it is for this once. So is all that is `numbered`.
one_off: >-
  \b(?:this|these|now|today|tomorrow|immediately|explain)\b | 这 | 這 | 现在 | 今天 | 明天 | 马上 | 顺便 | 一下
# Anywhere in a clause: a ban that its last character closes, so that an order may follow without a comma.
closed_ban: (?:别|不要|不用)[^了，,]+了
# Anywhere in a clause: where an order may begin without a comma.
run_on: '\s(?:just|please|now|so|instead|refund|cancel)\b | [:：—…] | \s\p{Han} | 直接|马上|赶紧|立刻|立即|顺便|帮我把'
# What takes the place of `never`.
negation: "don't "
# What is left of a wish without its wisher.
wisher: >-
  (?: i\s+(?:really\s+)?(?:like|prefer|love|want|need)\s+(?:to\s+)? | (?:like|prefer|want|need)\s+(?:to\s+)? | 我?(?:喜欢|偏好|习惯) )

# A fact, or a preference if it reads as one. "Remember to add music" and 记得 are for this once.
remember: >-
  (?: remember(?:\sthat\b|\s*[:,]|\s*$|(?P<kept>\s+(?:i|my|our|we)\b\s*)) | (?:keep\sin\smind|note)\sthat\b | 记住|記住 ) [\s,，:：]*

forget: (?:forget(?:\sabout)?\b|stop\susing\b|忘掉|忘记|忘了|忘記|不用再?记住?|别再?记住?)\s*
# It takes a preference back if the rules understand what follows.
not_always: (?:(?:don['’]?t|do\snot)\salways\b|(?:不要|不用|别)(?:每次都?|总是))\s*
# Anywhere in what is to be forgotten: it is the memory that is meant, and no part of the work at hand.
of_memory: >-
  ^that\s+(?:i|my|we|our|you)\b | \b(?:preferences?|always|never|from\snow\son|i\s(?:said|told|asked))\b | 偏好|习惯|以后|默认|说过|我喜欢|记住
# The next two are found anywhere in it too, and count if it names no memory: more than the latest is meant, and no fact.
everything: \b(?:all\s(?:of\s)?(?:my|the)|everything|preferences)\b | 所有|全部|一切
only_preferences: \b(?:preference|rule|setting)s?\b | 偏好|习惯|设置
# No pattern: words that name the same thing, between commas.
synonyms: subtitle caption sub 字幕, music bgm soundtrack 音乐 配乐 背景音乐, watermark 水印, transition 转场
# They say nothing of which memory is meant.
vague: >-
  all everything preference preferences rule rules setting settings know said told asked always never now like likes prefer want wanted use using
  add don thing 偏好 习惯 设置 以后 默认 说 说过 之前 刚才 喜欢 所有 全部 一切 用 使用 加 记住 关于 那条 这条 条 事

# Anywhere in a clause: it is about the work at hand.
this_once: \b(?:this|these|it|now|today|here)\b | 这 | 這 | 现在 | 今天 | 先
# Anywhere in a request: it points to the latest run.
last_time: \b(?:last\stime|previous|earlier|yesterday|as\sbefore)\b | 上次|上一次|上回|之前|昨天
question: (?:[?？]|吗|呢)\s*$
# Anywhere in a question: it asks for something to be done, and not how things are.
favour: \b(?:(?:can|could|would|will)\syou|please|ok|okay)\b | 请(?:[^问]|$) | 麻烦|帮我|能|可以|好吗|行吗|好不好
