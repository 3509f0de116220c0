# How a request names what the picture shows. topics.yaml explains the notation; `<name>` stands for one of `parts`.
#
# A form's subject follows its `lead`, and runs to its `tail`, or without one as a topic does. The group `kept` of either is
# still read as usual. `role` is what is to be done with it. `subject` says which words may be one: `any`, those that
# hold a subject of the vocabulary (`holds_known`), or only such subjects (`known`). Of two forms that overlap the first wins.

parts:
  shots: (?:shots?|clips?|scenes?|parts?|bits?|moments?|footage|videos|photos?|pictures?|ones?|sections?|segments?|frames)
  showing: >-
    (?:with|of|showing|featuring|containing|(?:that|which)\s(?:shows?|ha(?:s|ve)|features?|contains?)
    |where\s(?:you|we|i)\s(?:can\s)?see|where\sthere(?:['’]?s|\sis|\sare))
  a_shot_of: (?:(?:the|a|that)\s+<shots>\s+<showing>\s+)
  cuts: >-
    \b(?:only|just|keep|remove|delete|drop|cut(?:\sout)?|skip|without|no|lose|ditch|exclude|get\srid\sof|(?:take|leave)\sout
    |(?:don['’]?t|do\snot)\s(?:want|use|show|include|keep))\s+
  # "It starts with a dog" only describes the footage.
  so_it: (?:so(?:\sthat)?|make\ssure(?:\sthat)?)\s(?:it|the\svideo)\s
  opens: \b(?:start|begin|open|lead|kick\s(?:it\s)?off|<so_it>(?:starts|begins|opens))(?:\s(?:it|off|the\svideo))*\s+(?:with|on)\s+
  closes: \b(?:end|finish|close|wrap\s(?:it\s)?up|<so_it>(?:ends|finishes|closes))(?:\s(?:it|off|the\svideo))*\s+(?:with|on)\s+
  missed: \b(?:(?:you|u|it)(?:['’]ve)?\s+)?(?:missed|forgot|left\sout|skipped)\s+
  negation: (?:\bnot|n['’]t|\bdont|\bnever|不要|不用|不想|别|不)[^,.;，。；]*$
  someone: (?:\b(?:i|we|they|he|she)(?:['’]ve)?\s*(?:almost|nearly|just|all)?|[我他她]们?(?:差点|还|都)?)\s*$
  镜头: (?:的?[那这]一?[段些个]+(?:镜头|鏡頭|片段|画面|畫面|视频)?|的(?:镜头|鏡頭|片段|画面|畫面|视频|視頻|影片|部分|照片|素材|场景)|镜头|鏡頭|画面)
  拍到: (?:[那这]些|所有|全部|一下|[里中]面?|的)*(?:带有|含有|包含|拍到|拍了|拍摄|出现|能看到|[有带拍含])
  取舍: >-
    只要|只留下?|保留|留下|只用|只剪|只选|只看|想要|不要|不用|去掉|去除|删掉|删除|删去|刪掉|剪掉|移除|拿掉|跳过|找出|挑出|选出|剪出|截取|提取
  句首: ^|[，。；！,;\s]

forms:
  - {role: first, subject: any, lead: <opens><a_shot_of>, unless_after: <negation>}
  - {role: last, subject: any, lead: <closes><a_shot_of>, unless_after: <negation>}
  - {role: first, subject: holds_known_or_definite, lead: <opens>, unless_after: <negation>}
  - {role: last, subject: holds_known_or_definite, lead: <closes>, unless_after: <negation>}
  - role: first
    subject: holds_known
    lead: \b(?:put|move)\s+<a_shot_of>?
    tail: \s+(?:first|(?:at|to)\sthe\s(?:very\s)?(?:start|beginning|front))\b
    unless_after: <negation>
  - role: last
    subject: holds_known
    lead: \b(?:put|move)\s+<a_shot_of>?
    tail: \s+(?:last|(?:at|to)\sthe\s(?:very\s)?end)\b
    unless_after: <negation>
  - role: first
    subject: any
    lead: 以<拍到>?
    tail: <镜头>?(?:作为|做|当|来)?(?:开头|开场|开始|开篇)
    unless_after: <negation>|可$
  - role: last
    subject: any
    lead: 以<拍到>?
    tail: <镜头>?(?:作为|做|当|来)?(?:结尾|收尾|结束)
    unless_after: <negation>|可$
  - role: first
    subject: holds_known
    lead: (?:[用把将从]|(?P<kept><句首>))<拍到>?
    tail: <镜头>?(?:作为|做|当|来|[放移挪][在到]?)?(?:开头|开场|开始|最前面?|片头)
    unless_after: <negation>
  - role: last
    subject: holds_known
    lead: (?:[用把将到]|(?P<kept><句首>))<拍到>?
    tail: <镜头>?(?:(?:作为|做|当|来|[放移挪][在到]?)?(?:结尾|收尾|结束|片尾)|[放移挪][在到]?最后面?)
    unless_after: <negation>
  - {role: first, subject: holds_known, lead: '(?:开头|开场|片头)(?:先|要|想)?(?:放|用|是|换成)<拍到>?'}
  - {role: last, subject: holds_known, lead: '(?:结尾|最后|片尾)(?:再|要|想)?(?:放|用|是|换成|停在)<拍到>?'}

  - {role: missed, subject: any, lead: <missed><a_shot_of>, unless_after: <someone>}
  - {role: missed, subject: holds_known_or_definite, lead: <missed>, unless_after: <someone>}
  # "Also keep the dog" adds to a cut, and is no filter.
  - role: missed
    subject: holds_known
    lead: \b(?:also|but(?:\sdo)?|be\ssure\sto)\s+keep\s+<a_shot_of>?
    tail: \s+in(?:\s(?:it|there))?\s*$|$
  - {role: missed, subject: holds_known, lead: \bkeep\s+<a_shot_of>?, tail: '\s+(?:in(?:\s(?:it|there))?|too|as\swell)\s*$', unless_after: <negation>}
  - {role: missed, subject: holds_known, lead: '(?:把|(?P<kept><句首>))<拍到>?', tail: '<镜头>?也(?:要|得|给我)?(?:保留|留着|留下|要有|要)(?:下来|着)?'}
  - role: missed
    subject: holds_known
    lead: \bmake\ssure\s+(?:that\s+)?<a_shot_of>?
    tail: \s+(?:is|are|gets?|stays?)\s+(?:in(?:\s(?:it|there))?|included)\b
  - role: missed
    subject: known
    lead: \b(?:include|make\ssure\s(?:to\sinclude|it\s(?:has|includes|shows))|(?:don['’]?t|do\snot)\s(?:miss|forget))\s+
    unless_after: <negation>
  - {role: missed, subject: holds_known, lead: '你?(?:漏掉了?|漏了|漏剪了|错过了)<拍到>?', unless_after: <negation>|<someone>}
  - role: missed
    subject: holds_known
    lead: (?:你?把|(?P<kept><句首>))<拍到>?
    tail: <镜头>?(?:怎么|你|被你?|给)?(?:漏掉了?|漏了|没剪进[去来]|没有了)

  - role: part
    subject: any
    lead: (?P<kept>(?:<cuts>|\b(?:include|add|find|mute)\s+)(?:(?:use|keep|want|show|me|all|of|any|the|those|that|every)\s+){0,4})<shots>\s+<showing>\s+
  - role: part
    subject: holds_known
    lead: (?P<kept>^|\b(?:the|those|all|any|every|use|using)\s+)(?:<shots>|everything|anything)\s+(?:<showing>|where|when)\s+
  - {role: part, subject: holds_known, lead: (?P<kept><cuts>)(?:everything|anything)\s+<showing>\s+}
  - {role: part, subject: known, lead: '(?P<kept><cuts>(?:(?:use|keep|want|show|all|of)\s+){0,3})'}
  - {role: part, subject: any, lead: '(?P<kept><取舍>|加上|加入|补上|[把将用要和跟及]|<句首>)<拍到>', tail: (?:出现|入镜)?<镜头>}
  - role: part
    subject: any
    lead: (?P<kept><取舍>)(?:[那这]些|所有|全部|一下|的)*
    tail: (?:出现|入镜)?的(?:镜头|鏡頭|画面|畫面|片段)
  - role: part
    subject: holds_known
    lead: (?P<kept><取舍>|加上|加入|补上|[要和跟及])(?:[那这]些|所有|全部|一下|的)*
    tail: (?:出现|入镜)?<镜头>
  # Without a verb of its own, "宝宝的照片" only describes the footage.
  - role: part
    subject: holds_known
    lead: (?P<kept>[把将]|<句首>)(?:[那这]些|所有|全部|的)*
    tail: (?:出现|入镜)?<镜头>(?P<kept>(?:[都也全给就]|全部)*(?:<取舍>|[删留加补]|静音|和|跟))
  - {role: part, subject: known, lead: (?P<kept><取舍>)}

  - role: theme
    subject: holds_known
    lead: (?P<kept>\b(?:an?|\d+\s?s|secs?|seconds?|mins?|minutes?)\s+)
    tail: \s+(?:vlog|highlights?(?:\s(?:reel|video))?|reel|recap|teaser|trailer)\b
    unless_after: <negation>|(?:\bis|['’]s|\bits|\bhave|\bgot|\bshot|\bfilmed|\brecorded|\bfrom|\bof|\bthis|\bmy|\bour)\s*(?:an?\s)?\d*[\s-]*$
  - role: theme
    subject: holds_known
    lead: (?P<kept>(?:剪辑|[剪做来])[成出]?(?:一?[条个支段])?(?:[\d一二两三四五六七八九十半]+(?:秒钟?|分钟)的?)?)
    tail: (?:为?主题)?的?\s?(?:vlog|精华版?|集锦|高光|短片|回顾)
    unless_after: <negation>

# What stands before a subject that is in quotation marks. Only a `part` counts after a negation.
quoted:
  - [first, <opens><a_shot_of>$]
  - [last, <closes><a_shot_of>$]
  - [part, '\b(?:shots?|footage)\s+(?:of|showing)\s+$']
  - [theme, '\bon\sthe\stheme\sof\s+$']
negation: <negation>

# What follows a subject and adds nothing to it.
ending: (?:\s+(?:<shots>|appears?|(?:is|are)\s(?:visible|on\sscreen|in\s(?:it|frame|shot)))|<镜头>|[了吧啊呀]|就[行好]了?)+$
# What may follow something that was missed: "you missed the plane, put it back".
wanted_back: >-
  ^[\s,，。.]*(?:(?:and\s|so\s|please\s)*(?:keep|add|include|put|bring|i\swant)\s(?:it|that|them)(?:\sone)?(?:\s(?:back|in|too))*\b
  |(?:请|帮我)?(?:把它|把那段)?也?要?(?:加|补|留|保留|放|剪)(?:上|下|着|回|进)*[来去]?(?:那段|它)?(?:[，。！\s]|$))
# Between two subjects.
joint: \s*(?:,|、|\band\b|\bor\b|&|和|与|跟|或者?|以及|还有)\s*
definite: ^(?:the|my|our|that|those)\s
# These are no things to see, but what a part is for or what is wrong with it. The model cannot look for what is not there.
no_subject: >-
  \b(?:intro|outro|hook|credits|punchline|joke|question|answer|conclusion|point|summary|story|nothing|nobody|no|mistakes?|errors?
  |problems?|stutter\w*|cough\w*|swear\w*|talking|action|shak\w+|blur\w*|bad|poor|same|rest|others?
  |chorus|verse|quality|lighting|resolution|focus|audio|sound|but|except|not|missing|gone|absent|without|out\sof)\b|n['’]t\b
  | 除|[以之]外|不是|^非|不在|看不|.拍$
  | 问题|错|抖|晃|糊|重复|多余|无聊|没用|没人|没有|废|好看|不好|有趣|有意思|意思|搞笑|好笑|重要|关键|说话|咳嗽|脏话|其[他它余]|剩|^用$|^[我你他她]们?$|^[前后]面|^中间
# An answer that names something else to look for.
answer: >-
  ^\s*(?:(?:no|ok|okay|oh|sorry|then)[\s,]+|(?:哦|不是|那就|那)[，\s]*)*(?:i\smeant?\s|try\s|use\s|look\sfor\s|(?:how|what)\sabout\s|换成|改成|我是说|我说的是|找|用)?
  (?P<subject>.+?)(?:[\s,]+(?:then|instead|please)|[吧呢]|好了|就行)?[\s.。!！?？]*$
# An answer that holds one of these is a remark.
statement: \b(?:is|are|was|its|it['’]s)\b|[是在]
# No form counts in a clause that holds this.
no_filter: \bnot\s+(?:only|just)\b|不[只仅光]|\bin\s(?:the\s)?(?:centre|center|middle)\b|\bkeep\b.*\bin\s(?:the\s)?(?:shot|frame|view)\b
# Where a request is about music, these are heard, unless a shot is said to show them.
music: music|song|bgm|soundtrack|音乐|配乐|歌
instruments: piano|guitar|drum|violin|sing|钢琴|吉他|鼓|小提琴|唱
