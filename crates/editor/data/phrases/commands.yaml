# Wordings that stand for a whole command. en.yaml explains the lists.
#
# An argument that begins with `$` is a slot, which the rest of the clause may fill: `$count` is a number of steps, and
# `$number` any number. A word that no slot takes draws a question.

- call: {tool: undo_edit, args: {steps: $count}}
  en: (undo|revert|take back|cancel|scrap) (the|that|my|your|) (last|previous|latest) (change|edit|step|request|one|thing|action),
    (undo|revert) (that|this|the) (change|edit|step), take (that|it) back, go back, step back, roll (it|that|) back, scratch that,
    (go|change it|put it|switch|revert) back to (how|the way|what) it was (before|), ctrl z, ctrl+z,
    (go back|revert|return|back) to the (previous|last|earlier) (version|cut|edit|one),
    (undo|revert) what (you|i) (just|) did
  zh: (撤销|撤回|取消)(上一步|上一个|上次|刚才|刚刚|上一次|这次|这一步|最近)(的|)(操作|修改|改动|编辑|剪辑|),
    (退回|回退到|退回到|回到|返回|恢复到|还原到)(上一步|上一版|上个版本|上一个版本|刚才),
    (回到|恢复到|改回|还原到)(刚才|之前|原来)(的|)(样子|版本), 回退, 退回, 退回去, 改回去
- call: {tool: redo_edit, args: {steps: $count}}
  en: redo, redo (the|that|my) (last|) (change|edit|step|one), undo the undo, ctrl y, ctrl+y
  zh: 重做, (重做|恢复)(刚才|刚刚)(撤销|撤回)的(操作|修改|改动|), 重做(上一步|刚才的操作), (取消|恢复|反)(撤销|撤回)

# A clause's phrases for one tool add up: "turn the music down" and "by 3 dB".
- call: {tool: set_volume, args: {direction: up}}
  en: louder, turn up, (turn up|raise|boost|increase) the volume (of|on|in|for), (is|are|) (way|much|a bit|a little|) too (quiet|soft|faint)
  zh: 大声(一点|点|一些|些), 响(一点|点|一些), 太小声
- call: {tool: set_volume, args: {direction: down}}
  en: quieter, turn down, turn (it|the volume|the sound|the audio) down, (turn down|lower|reduce|decrease) the volume, (is|are|) (way|much|a bit|a little|) too loud
  zh: 小声(一点|点|一些|些), 太(大声|响), (声音|音量)(太|有点|比较)(大|高), (声音|音量)(再|)(调|放|开|关|弄|)(小|低)(一点|点|一些|些|),
    (调小|调低|降低|减小|压低)(一点|点|)(音量|声音)
- call: {tool: set_volume, args: {music: true, direction: up}}
  en: (turn|bring|pump|crank) (the|) (music|background music|song|bgm) (volume|) up,
    (raise|boost|increase|bring up|turn up) (the|) (music|background music|bgm) (volume|), (music|bgm) (volume|) up,
    (i|we) (cant|can barely|can hardly) hear the (music|background music)
  zh: (音乐|背景音乐|配乐|bgm)(的|)(声音|音量|)(再|)(调|放|开|加|)(大|高)(一点|点|一些|些), (音乐|背景音乐|配乐|bgm)(的|)(声音|音量|)(调|放|开|加)(大|高),
    (音乐|背景音乐|配乐|bgm)(的|)(声音|音量|)(太|有点)小, (调大|调高|提高|加大)(音乐|背景音乐|配乐|bgm)(的|)(音量|声音|)
- call: {tool: set_volume, args: {music: true, direction: down}}
  en: (turn|bring) (the|) (music|background music|song|bgm) (volume|) down,
    (lower|reduce|decrease|bring down) (the|) (music|background music|bgm) (volume|), (music|bgm) (volume|) down,
    (make|keep) the (music|background music|bgm) (a bit|a little|) lower,
    (the|) (music|background music|bgm) (drowns out|is drowning out) (my|the|our) (voice|voices|speech|talking)
  zh: (音乐|背景音乐|配乐|bgm)(再|)(调|放|开|关|压|)(小|低)(一点|点|一些|些), (音乐|背景音乐|配乐|bgm)(调|放|关|压)(小|低),
    (音乐|背景音乐|配乐|bgm)(太|有点)(大|吵), (调小|调低|降低|减小|压低)(音乐|背景音乐|配乐|bgm)(的|)(音量|声音|),
    (音乐|背景音乐|配乐|bgm)(盖过|盖住|压过)(了|)(人声|说话声)
- call: {tool: set_volume, args: {}}
  en: volume, volume of
  zh: 音量, 音量(调|设|设置|改|降|开)(到|成|为)
- call: {tool: set_volume, args: {decibels: $number}}
  en: db, decibel, decibels
  zh: 分贝

- call: {tool: describe_video, args: {}}
  en: (whats|what is|what are) (this|these|the|my|it) (video|videos|vlog|clip|clips|footage|file|recording|) (all|) about,
    (whats|what is|what happens|what is happening|whats happening|whats going on) in (this|these|the|my) (video|videos|vlog|clip|clips|footage|one|),
    what (does|do) (this|these|the|my|it) (video|videos|vlog|clip|clips|footage|) show, describe (this|these|the|my|it) (video|videos|vlog|clip|clips|footage|),
    tell me what (this|the|my|it) (video|vlog|clip|footage|) is about
  zh: (这个|这段|这条|这些|这|)(视频|素材|片子)(主要|大概|都|)(是|)(在|)(讲|说|拍)(的是|了些|了|的|些|)(什么|啥)(内容|),
    (这个|这段|这条|这些|这|)(视频|素材|片子)(是关于什么的|的内容是什么|是什么内容|里有什么|里面有什么|里都有什么|里有啥),
    (描述|介绍)(一下|下|)(这个|这段|这条|这些|)(视频|素材|片子)(的内容|)
