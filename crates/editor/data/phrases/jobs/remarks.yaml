# What people say around a request: what the footage is, whom it is for and what is wrong with it. speech.yaml explains
# the notation.

en:
  introduces: (this|it) is (a|an|my|our), its (a|an|my|our), heres, here (is|are), these are, i (have|got|shot|recorded|filmed), ive got, we (shot|recorded|filmed|have), i just (shot|recorded|filmed|finished), ive (shot|recorded|filmed|attached), i attached, attached is, got a
  because: because, coz, cuz, (so|so that) (people|viewers|everyone|they|folks) can
  these: this, these, those, my, our
  flaw: (is|are|looks|look) (too|really|a bit|kind of|pretty|) (blurry|shaky|ugly|out of focus|a duplicate|wrong|awkward|embarrassing|not needed|irrelevant|off topic|weak), (doesnt|does not|dont) (fit|belong|work), sucks
  video: meeting, presentation, tutorial, lesson, demo, keynote, sermon, conversation, screencast, (this|my|our) (voiceover|voice over), voice memo, zoom (call|recording), (team|zoom|work) meeting, talking head (video|), (product|app) (demo|review), unboxing, raw file, gameplay
  filler: (for|to) (my|our|the|a) (website|site|blog|students|class|team|boss|client|clients|audience|viewers|subscribers|fans|mom|mum|dad|parents|grandma|kids|portfolio|course|newsletter|colleagues|coworkers), for work, for school, for accessibility, for me, if you (could|would|will), when you (get|have) a (chance|sec|second|moment), im in a hurry, no rush, great (job|work), (looks|sounds) (good|great|perfect), (thats|that is|this is|that looks) (great|good|better|perfect|nice), love it, almost there, one more thing, on second (thought|thoughts), i changed my mind, turns out, i (think|guess|feel like|reckon), btw, by the way, tbh, honestly, bro, dude, mate, buddy, man, gonna, gotta, tho, k, kinda, sorta, obviously, as usual, as always, like (before|last time), this time, for now, from start to finish, the whole (time|way through), all the way through, slightly, a tad, much, way, totally, completely, entirely, fully, nicely, (would|will) do, id appreciate it, if thats possible, as needed, where needed, whatever works, you (pick|choose|decide), your (call|choice), im (not|no) (an|) editor, im new to this, oops, whoops, ugh, ah well, hang on, hold on, standards, standard, specs, (ill|i will|i can) do the rest
  out_of: outta
  want: run, set up, apply to, gimme, lemme (get|have), hook me up with, put (it|them) on, go, id want, hoping (for|to get), (im|i am) after
  remove: dropping, losing, stripping, (taking|cutting) out, getting rid of, axe, nix, zap, yank, wipe
  change: bump, bump up, crank, crank up, dial

zh:
  introduces: 这是, 这个是, 这些是, 这段是, 我(这|这里|这儿)有, 我(刚|今天|昨天|)(拍|录)了,
    我有(一|几|两|三)(个|段|条|些)
  because: 因为, 免得, 省得, 不然
  these: (这|那)(个|些|条|支|几个|几段|几条|一个|一条|堆|批|场|期|份|次的), 这(一|)段, 该, 我的, 我们的
  flaw: 不好看, 不太好, 不行, 拍(糊|虚|坏|歪)了, (太|有点|很)(糊|抖|晃|丑|尴尬|乱), 糊了, 不合适, 跑题了, 没意思,
    不喜欢
  video: 画面, 口播, 口播视频, 直播, 采访, 访谈, 讲座, 课程, 网课, 会议, 演讲, 教程, 节目, 对谈, 录播,
    (旅行|旅游|婚礼|生日|日常|探店|美食|课程|讲座)(的|)(片段|片子)
  filler: (给|发给|是给|方便)(外国|国外|海外|台湾|香港|日本|韩国|)(的|)(朋友|观众|粉丝|客户|老板|领导|同事|学生|家人|爸妈|老人|孩子|网友|老外)(看|看的|用|用的|),
    (台湾|香港|海外|国外|外国)(的|)(观众|朋友|粉丝|客户)(看|看的), 老是, 总是, 老, 有些, 稍稍, 略微, 干脆, 索性, 其实,
    反正, 那就, 那么, 那, 这样, 这样吧, 好了, 可以了, 挺好的, 很好, 效果不错, 辛苦了, 急用, 在线等, 大佬, 老师, 兄弟,
    哥, 宝子, 求, 求你, 烦请, 咱, 咱们, 俺, 给它, 通通, 统统, 一并, 一块儿, 顺手, 从头到尾, 全部都, 儿, 哈哈, 嘞, 哇,
    捏, 呐, 哎, 诶, 唉, 我觉得, 我看, 我感觉, 想了想, 好像, 的话就, 就是, (你|)看着(办|来|弄), 上去吧, 外面, 里头, 里边,
    其他不变, 按(它|平台)的(要求|规格|标准), 要求, 标准, (今天|昨天|上周|刚才|今早|昨晚|周末)(的|), 拿到, 拿去, 日系
  remove: (删|去|清|清理)干净
  want: 开, 开个
