# Words that matter to choosing moments, tightening and breaking subtitles, in lower case. Most lists hold all languages.

# A clip that starts with one of these leans on something that the viewer has not heard.
dangling: [and, but, so, or, nor, because, cause, which, whose, whom, whereas, therefore, thus, hence, however, also,
  then, yet, though, although, otherwise, besides, moreover, furthermore, anyway, plus, instead, than, nevertheless,
  所以, 然后, 但是, 但, 而且, 而, 因为, 因此, 并且, 并, 不过, 可是, 于是, 还有, 另外, 或者, 以及, 同时, 接着, 况且, 然而,
  此外, 其中, 也, 就是, 那么, 否则, 从而, 再加上, 结果]

# Outside a question, a clip that starts with one of these has lost its subject.
auxiliaries: [is, are, was, were, has, had, been, be, would, could, should, might, must, may]

# A weaker form of the same: they point back, but a viewer can often follow.
pointing_back: [it, its, they, them, their, he, she, his, her, these, those, that, such,
  它, 它们, 他们, 她们, 他, 她, 这些, 那些, 这样, 那样, 该, 其]

fillers: [um, uh, er, erm, uhm, hmm, mm, you know, i mean, kind of, sort of, 嗯, 呃, 额, 那个, 就是说, 怎么说呢]

hooks: [today, welcome, guess what, look at, watch this, check this out, imagine, secret, here's, let me show, let's,
  have you ever, did you know, why, how to, first time, we're going, i'm going,
  今天, 大家好, 欢迎, 你们看, 快看, 猜猜, 秘密, 为什么, 你知道, 第一次, 带大家, 带你们, 出发]

payoffs: [finally, in the end, at last, turns out, turned out, the result, that's why, that's how, worth it, we made it,
  we did it, it works, it worked, all in all, thanks for watching, see you,
  终于, 最后, 总之, 总的来说, 原来, 值得, 成功, 搞定, 完成, 做到了, 下次见, 下期见, 谢谢大家]

feelings: [amazing, awesome, incredible, unbelievable, beautiful, gorgeous, stunning, delicious, wonderful, fantastic,
  perfect, best, worst, favourite, favorite, love, hate, wow, whoa, oh my, crazy, insane, huge, never, important,
  surprising, hilarious, terrible, scary, excited, exciting,
  太棒, 好棒, 好吃, 好看, 漂亮, 好美, 太美, 厉害, 震撼, 惊喜, 惊人, 没想到, 竟然, 居然, 哇, 天哪, 喜欢, 开心, 激动, 超级,
  绝了, 完美, 重要, 关键, 最好, 最大, 最高, 推荐, 可怕]

# A short phrase that opens with one of these reacts to something that has just happened.
exclamations: [wow, whoa, woah, woo, whoo, wahoo, yay, ooh, oh my, oh no, oh god, omg, holy, no way, bravo, nice one, well done,
  amazing, awesome, incredible, goal, 哇, 哇塞, 哇哦, 天哪, 天啊, 我的天, 好球, 漂亮, 厉害, 太棒, 哎呀, 妈呀, 耶]

# The speaker is talking about the recording, not to the viewer.
asides: [is it recording, is this recording, is this on, is this thing on, let me start over, start again, take two,
  cut that, edit this out, hold on, hang on, testing testing, where was i,
  在录吗, 录上了吗, 重来, 再来一遍, 重新来, 剪掉, 等一下, 稍等, 说错了, 说到哪]

# They carry no topic. Words of one or two letters, and single Chinese characters, are left out by rule.
common: [the, and, that, this, with, for, are, was, were, have, has, had, not, but, you, your, they, their, them, there,
  which, what, when, who, how, from, will, would, can, could, should, may, been, being, its, it's, all, some, any, more,
  most, very, just, also, than, then, into, out, about, our, his, her, she, one, only, such, these, those, like, get,
  got, going, gonna, really, yeah, okay, well, know, don't, i'm, that's, here, now,
  我们, 你们, 他们, 这个, 那个, 一个, 就是, 然后, 所以, 因为, 但是, 可以, 没有, 什么, 这样, 已经, 还是, 这里, 现在, 的话]

# A line should not end on these: they belong to the word after them.
leading: [a, an, the, of, to, in, on, at, by, for, with, from, as, into, and, or, but, my, your, his, her, its, our,
  their, that, which, who, is, are, was, were, not, very, i, we, mr., mrs., ms., dr.,
  的, 在, 把, 被, 和, 与, 对, 从, 向, 给, 将, 是, 很, 不, 第, 这, 那, 一个, 为]

# A line should not start with these: they belong to the word before them.
trailing: [的, 地, 得, 了, 着, 过, 吗, 呢, 吧, 啊, 们, 个, 里, 上, 中]

# Their full stop ends no sentence.
abbreviations: [mr., mrs., ms., dr., st., vs., e.g., i.e., prof., jr., sr., u.s.]

# What tightening removes, by language, since one language's filler is another's word: "um" in German and Portuguese.
# Some are fillers only with a pause or a mark on each side, and some only with a pause on each side.
hesitations:
  de:
    always: [äh, ähh, ähm, ähmm, öh, öhm, ehm]
    between_marks: [hm, hmm]
    between_pauses: [halt, sozusagen, quasi]
  en:
    always: [um, umm, uh, uhh, uhm, erm, ehm]
    between_marks: [er, err, ah, ahh, eh, hm, hmm, mm]
    between_pauses: [like, you know, i mean, kind of, sort of, basically]
  es:
    always: [ehh, em, emm, ehm]
    between_marks: [eh, mm]
    between_pauses: [este, o sea, pues]
  fr:
    always: [euh, euhh, heu]
    between_marks: [hum, hmm]
    between_pauses: [ben, bah, genre, du coup]
  it:
    always: [ehm, uhm]
    between_marks: [eh, mm]
    between_pauses: [cioè, tipo]
  ja:
    between_marks: [えー, えーと, えっと, えーっと, あのー, うーん]
    between_pauses: [あの, なんか]
  ko:
    between_marks: [음, 어]
    between_pauses: [그, 저기]
  pt:
    always: [ahn, hã]
    between_marks: [hum, hmm]
    between_pauses: [tipo, né]
  ru:
    always: [ээ, эм, эмм]
    between_marks: [э, мм]
    between_pauses: [ну, как бы, типа]
  zh:
    always: [呃, 嗯]
    between_marks: [额, 額, 唔, 恩, um, uh, emm]
    between_pauses: [啊, 那个, 这个, 那个那个, 这个这个, 就是, 就是说, 怎么说呢]

# Said between a spoiled take and the next. "Let me say that again" with no apology is for emphasis.
apologies: [sorry, oops, wait, no wait, no sorry, hold on, hang on, take two, start again, start over, scratch that,
  let me start over, let me start again, let me try again, let me try that again, sorry let me say that again,
  let me redo that, let me rephrase, let's try that again,
  不对, 不好意思, 抱歉, 对不起, 等一下, 说错了, 重来, 重说, 重新来, 重新说, 再来一遍, 不对再说一遍,
  不好意思再说一遍, 抱歉再说一遍, 说错了再说一遍]

# Said twice with a pause between, these are a false start. Other single words are repeated for effect.
stuttered: [i, im, we, you, he, she, it, its, they, the, a, an, and, but, to, of, in, this, my, if, 我, 你, 他, 她, 这, 就]

# Two takes of a sentence can differ in these.
slight: [a, an, the, that, just, really, so, well, and, then, now, actually, 的, 了, 呢, 啊, 吧, 就, 都, 还, 个]

# For comparing a quote with speech. Ordinals count as their numbers.
numerals: {zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, eleven: 11,
  twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18, nineteen: 19,
  twenty: 20, thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70, eighty: 80, ninety: 90,
  first: 1, second: 2, third: 3, fourth: 4, fifth: 5, sixth: 6, seventh: 7, eighth: 8, ninth: 9, tenth: 10, eleventh: 11,
  twelfth: 12, thirteenth: 13, fourteenth: 14, fifteenth: 15, sixteenth: 16, seventeenth: 17, eighteenth: 18,
  nineteenth: 19, twentieth: 20, thirtieth: 30,
  零: 0, 〇: 0, 一: 1, 二: 2, 两: 2, 三: 3, 四: 4, 五: 5, 六: 6, 七: 7, 八: 8, 九: 9}
multipliers: {hundred: 100, thousand: 1000, million: 1000000, billion: 1000000000,
  十: 10, 百: 100, 千: 1000, 万: 10000, 亿: 100000000}
# "A hundred and five", 一百零五.
number_links: [and, 零]
# A sign is written before its number, and said after it.
currencies: {"$": [dollar, dollars], "€": [euro, euros], "£": [pound, pounds]}
