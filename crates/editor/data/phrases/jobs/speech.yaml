# Tightening, restoring, quoted words, transcripts and shorts.
#
# In this folder a key is the run of words that its phrases stand for: each is a verb, a feature, a word or a choice
# such as `colour=yellow`, from src/request/word and subject.rs. ../en.yaml explains the lists.

en:
  tighten: tighten, tighten (it|this|things|everything|the video|the edit|the pacing|) up, tighten the (edit|pacing|pace), tightened, tightened up, tightening, tighter, (tighter|snappier) (pacing|pace|edit|cut), snappier, (make|keep) (it|this) (tight|flow better), jump (cut|cuts), jumpcut, jumpcuts, (clean|tidy) up (the|my) (speech|talking|delivery), (cut|trim) the (fat|fluff), (make it|) (less|not so) (draggy|rambly|slow paced), pick up the pace
  silences: (long|awkward|boring|dull|pointless|useless|needless|uncomfortable|unnecessary|empty|big|extra|) (silence|silences|pause|pauses|gap|gaps), (long|long and) (boring|dull) (silences|pauses), long and awkward (silences|pauses), dead (air|space|time|spots|spot), (long|) (awkward|) (silences|pauses), empty (air|space), downtime, breaths, (silent|quiet|empty|dead) (part|parts|bit|bits|sections|section|moments|gaps|stretches|segments|portions), (pauses|gaps|silence|silences) between (sentences|words|lines|my sentences|takes), (parts|bits|sections|moments|places) (where|when) (nobody|no one|noone) (talks|speaks|is talking|is speaking|says anything), (parts|bits|sections|moments|places) (where|when) (im|i am|he is|she is|hes|shes) not (talking|speaking), (parts|bits|sections) (with no|without) (speech|talking), (long|awkward|) (breaks|lulls), dead silence, pausing, (pause|pausing) (a lot|too much), (where|when) (nothing is said|its silent|its quiet|theres no talking)
  fillers: filler, fillers, (filler|crutch) (word|words|sounds), ums, umms, uhs, uhms, ahs, ers, erms, ehs, hmms, (ums|uhs|ahs) and (likes|you knows), (um|uh) and (uh|um|ah|er), (umming|uming) and (ahing|ahhing), hesitations, verbal (tics|fillers), disfluencies, hemming and hawing, ahhs, uhhs, ohs, (um|uh) (sounds|noises), (say|saying) (um|uh) (a lot|too much|all the time|constantly)
  hesitation: um, umm, ummm, uh, uhh, uhm, er, erm, ah, eh, hmm
  retakes: retake, retakes, re takes, (repeated|duplicate|bad|failed|botched|extra|multiple|flubbed) (take|takes), repeats, repetition, repetitions, false (start|starts), do overs, restarts, flubs, stumbles, mess ups, (repeated|duplicate|flubbed) (lines|sentences|parts|bits|phrases), (parts|bits|places|lines|sentences|) where (i|we|they) (repeat|repeated) (myself|ourselves|themselves), (parts|bits|places|) where (i|we) (start over|started over|restart|mess up and start over), (anything|things|lines|sentences) (i|) (said|say) twice, fluffed lines, duplicates, (second|multiple) attempts, mistakes and retakes
  remove retakes: (only|just|) keep (only|just|) (the|my) (last|final|best) (take|takes) (of each line|of each sentence|), (only|just|) keep (only|just|) the (good|clean|successful) (take|takes|ones)
  complaint: (there are|there is|theres|it has|ive got|i have|i say|i said) (way|far|) (too many|too much|a lot of|lots of|so many|loads of|tons of|a ton of|a bunch of|some|a bit of), (way|) too (many|much), (is|its) full of, there (are|is), theres, the (audio|sound|recording|video) has (a lot of|some|lots of|too much|too many|a bit of|a|)
  filler: tighten (it|this|) (up|) by, annoying, distracting, (so|) (it|that it) flows (better|), (it|this) drags (a bit|), every time, whenever, everywhere, every (instance|mention|occurrence) of, (so|so that) i can (edit|read|fix|review|check) (it|them|the text), (to|for me to) (edit|read|review) (it|) (later|myself), accordingly, according to, based on, apply (it|that), i (ramble|waffle) (a bit|a lot|on|), (it|this|the pacing) (drags|is slow|feels slow|is sluggish), i keep, (make it|make this) (snappier|tighter) by
  add back: restore, bring back, put back, reinstate, undelete, recover, uncut, re add, readd
  remove back: undo, revert
  remove back count=2: undo (that|it|) twice
  change back: go back to
  back: i needed number, back, back in, (shouldnt|should not) have been (cut|removed|deleted), (was|were) (cut|removed|deleted) by mistake
  removal: removal, removals, deletion, deletions, (item|items|entry|entries)
  removal back: (restore|undo) (cut|cuts|number|numbers|the cut|the cuts)
  restore_all: (restore|put back|bring back|undelete) (everything|all|all of them|all of it|them all|it all) (you removed|you cut|that you removed|that was removed|that was cut|), (put|bring|add) (everything|it all|them all|all of them|all of it) back (in|), (restore|undo|put back|bring back|revert) (all|all the|all of the|every) (removals|removal|deletions|cuts), (restore|undo) the removals
  not tighten: (undo|revert|reverse) the tightening
  says: (where|when|in which) (he|she|they|i|we|you|someone|somebody|it|the speaker|the host|the guest) (says|say|said|goes), saying, that (says|reads|goes), which (says|reads), reading, (it|that) should (say|read), should (say|read), to (say|read)
  said: says, say, said
  sentence: sentence, sentences, line, lines, phrase, phrases, quote, quotes, word, words, remark, (sentence|line) (that|which) (begins|starts) (with|), (sentence|line) (beginning|starting) (with|), (sentence|line) (containing|about), moment
  transcript: transcript, transcripts, transcription, transcribe, transcribed, (full|text|written|editable) transcript, transcript (file|text), (text|txt) file, speech to text, (write|type) (out|down|up) (whats|what is|everything) said, what (was|is) said as text, the script, (write|type) (up|out|down) (everything|all) (thats|that is|that was|i|we) (said|say)
  given transcript: (apply|use|follow|import|load) (the|my|this|) (edited|updated|revised|attached|modified|new|) (transcript|script), (edited|updated|revised|modified|attached) (transcript|script|text), (to match|according to|based on|following) (the|my|this) (edited|) (transcript|script), (apply|use) (the|my) transcript (edits|changes), apply (the|my) (edits|changes) (from|in) (the|my|this) transcript, i (edited|changed|updated) the transcript, (ive|i have) (edited|updated) the transcript, i (deleted|removed) (some|a few|) lines (from|in) the transcript, (lines|sentences) i (deleted|removed) (from|in) the transcript
  shorts: shorts, (youtube|yt) shorts, short (clips|videos|vids|form clips|form videos), shortform (clips|videos), (social|social media|viral|bite sized|bite size|standalone|stand alone) clips
  shorts preset=douyin: tiktoks, reels, (instagram|ig|insta) reels, (tiktok|tik tok) (clips|videos|shorts)
  count=1 shorts: (a|one|a single) (youtube|yt) short, (make|cut|create) (me|) (a|one) short (out of|from)
  several: several, a few, a couple of, a bunch of, a handful of, multiple, a series of, a batch of, many
  each: each, apiece, each one, every one, per (short|clip|video)
  at_least: at least, (no|not) (less|shorter) than, minimum, (more|longer) than, or (more|longer)
  edit aspect: split, split up, (split|break|chop|cut|slice|carve) (it|this|that) up, break, break up, (chop|cut|slice) up, repurpose, divide, fix, clean, clean up, tidy up, correct, deal with, take care of
  trim: (clean|tidy) (it|this|that) up
  edit: (cut|edit|trim) (it|the video) (to match|accordingly), do the cuts
  complaint retakes: i (flubbed|fluffed|botched|messed up|repeated|redid|restarted) (a few|some|a couple of|several|my|a lot of) (lines|sentences|takes) (and said them again|and started over|and redid them|), i (keep repeating|repeat|repeated) myself (a lot|a few times|), i (said|say) (some|a few|the same) (things|lines|thing|sentences) twice, i keep (restarting|redoing|repeating|flubbing) (my|) (sentences|lines), i keep starting over
  given: (ive|i have|i) (deleted|removed|edited|cut) (the|some|a few|) (boring|unwanted|bad|) (lines|sentences|text) (i dont want|) (in|from)
  at_most: up to a maximum of

zh:
  tighten: 紧凑, 紧凑(些|点|一点|一些), 节奏(更|)紧凑, 节奏紧(一点|点|些), 收紧(节奏|), 粗剪, 剪口播, 口播(精剪|粗剪|剪辑), 剪(得|的|)(干净|利落|利索), 跳剪, 去水分
  silences: (长|长时间|无聊|没用|冗长|太长|多余|尴尬|过长|中间|不必要|句子之间|句子间|句间)(的|)(停顿|空白|沉默|空隙|气口), 停顿, 气口, 空白, 空隙, 沉默, 冷场, 空档, 留白, 换气, 喘气声, 间隙, (静音|无声|没声音|没有声音|没声|安静|空白|沉默|停顿)(的|)(部分|片段|地方|段落|段|时间|处), (没人|没有人|无人|没|没有|不)(说话|讲话|出声)(的|)(部分|片段|地方|段落|时间|时候|空白), 卡顿, 停顿的, 发呆的(部分|地方), 没声的, 不说话的
  remove silences: (去掉|去除|删掉|删除|剪掉|去)静音
  fillers: 语气词, 语气助词, 口头禅, 口头语, 口癖, 填充词, 水词, 废词, 嗯啊, 嗯嗯啊啊, 嗯呃, 呃啊, 嗯啊呃, 嗯呃啊, 嗯啊哦, 嗯哼, 嗯嗯呃呃, (嗯|呃)(啊|呃|)(之类的|这些|这类)(词|), 嗯啊(之类的|这些|这类)(语气词|口头禅), 废话
  hesitation: 嗯, 呃, 额, 嗯嗯, 唔, 啊
  retakes: 重复, 口误, 重说, 重录, 口误重说, 说错重来, 说错重录, 废镜头, 废片, 卡壳, 嘴瓢, 重复句, 车轱辘话, ng(片段|镜头|的部分|的地方|), (重复|说重复|说重了|说重复了|重说|重录|重复说|口误|说错|说错了|说错重说|说错重录|说错了重录|口误重录|念错|读错|说错重来|说错了重说|说错了重来|口误重说|卡壳|说了两遍|反复说)(的|)(话|句子|内容|部分|片段|地方|语句|台词), (说错重来|说错|重复|重说|重录)的(那|)几(遍|次|句)
  remove retakes: (只|)(保留|留)最后一(遍|次)
  complaint: 太多, 很多, 好多, 有点多, 比较多, 有(很多|好多|不少|太多|一些|点)
  filler: 烦人的, 多余的, 没用的, 说话时, 说话的, (太|有点)(拖沓|啰嗦), 他, 她, 我(自己|来|要|好|想)(改|修改|校对|看看|删改), 方便(我|)(修改|校对|编辑), 给我(看|看看|改), 节奏(有点|太|比较|很)(拖|慢|拖沓|松), 废话(有点|太)多
  add back: 恢复, 还原, 找回, 加回, 放回, 补回, 加回来, 放回去, 加回去
  remove back: 撤销, 撤回
  change back: 改回, 换回, 变回, 调回, 回到, 转回
  back: 回来, 回去, 不该(删|剪), 不应该(删|剪), (删|剪)错了, 误删(了|)
  removal: 删除项, 项, 号, (删掉|删除|剪掉|删)的(地方|部分|内容|那处)
  restore_all: (全部|全都|都|全)(恢复|还原|放回去|加回来|撤销), (恢复|还原|撤销)(全部|所有)(的|)(删除|删减|删掉的内容|删除的内容|删除的部分|删掉的部分), (恢复|还原)(全部|所有), (删掉|删除|剪掉|删)的(内容|部分|地方|)(全部|全都|都)(恢复|还原|加回来|放回去)
  said: 说, 说到, 讲到, 说了, 讲, 说的
  sentence: (的|)(这|那)(一|两|几|)句(话|台词|), 句子, 的话, (这|那)(几|两|)个(字|词), 这段话, 那段话, 台词, 的句子, 开头的那句(话|), 那句话, 这句话
  transcript: 文稿, 逐字稿, 文字稿, 文字版, 讲稿, 转写, 转录, 听写, 转(成|为|)(文字|文本), 语音转文字, 文案, 稿子, 转写稿, 口播稿, 文本文件, txt, (整理|识别)成文字, (提取|导出)(文字|文本)
  given transcript: (按|按照|根据|照着|依照|应用|套用|用|照)(我|)(这份|这个|)(改好|改过|修改后|修改过|编辑过|编辑好|改完|删改后|删好|)(的|)(文稿|逐字稿|文字稿|稿子), (改好|改过|修改后|修改过|编辑过|编辑好|改完)的(文稿|逐字稿|文字稿|稿子), (文稿|逐字稿|文字稿|稿子)(我|)(已经|)(改|删)(好|完|过)了
  shorts: 拆条, 切片, 切条, 短视频切片, 直播切片
  short_video: 短视频, 小视频, 短片
  several: 几(个|段|条|支), 多(个|条|段), 若干(个|条|段|), 一批, 好几(个|条|段)
  each: 每(个|条|段|支|一个|一条|一段), 各, 单条
  at_least: 至少, 最少, 最短, 不少于, 不短于, 不低于, 以上, 起码
  edit aspect: 拆, 拆分, 切分, 分割, 清理, 纠正, 修正, 校正
  edit: 照着(剪|删), 按(这个|它)剪
  edit into: 分成
  complaint retakes: (有|)(几句|些话|的话|些句子|些地方|几处)(话|)(我|)(说|录|重复|讲)了(好几|两|几|很多)(遍|次), 说错了(好几|几)(次|遍), (老|总是|经常|老是)(重复|说错)
