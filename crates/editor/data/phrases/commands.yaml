# Wordings that stand for a whole command. en.yaml explains the lists.
#
# An argument that begins with `$` is a slot, which the rest of the clause may fill: `$amount` is a number of seconds,
# `$length` one after "to", and `$target` a clip, range, file, quote or topic. A word that no slot takes draws a question.

- call: {tool: undo_edit, args: {}}
  en: (undo|revert|take back|cancel|scrap) (the|that|my|your) (last|previous|latest) (change|edit|step|request|one|thing|action),
    (undo|revert) (that|this|the) (change|edit|step), take (that|it) back, go back, (go back|step back) (one|a) step, scratch that,
    (go|change it|put it|switch|revert) back to (how|the way|what) it was (before|), ctrl z,
    (go back|revert|return|back) to the (previous|last|earlier) (version|cut|edit|one)
  zh: (撤销|撤回|取消)(上一步|上一个|上次|刚才|刚刚|上一次|这次|这一步)(的|)(操作|修改|改动|编辑|剪辑|), (退回|回到|返回|恢复到|还原到)(上一步|上一版|上个版本|上一个版本|刚才),
    (回到|恢复到|改回|还原到)(刚才|之前|原来)(的|)(样子|版本), 回退, 改回去
- call: {tool: undo_edit, args: {steps: 2}}
  en: undo twice, (undo|revert) the (last|previous) (two|2) (changes|edits|steps|requests), go back (two|2) steps
  zh: (撤销|撤回|退回|回退)(前|上|最近|)(两|2)(步|次)
- call: {tool: undo_edit, args: {steps: 3}}
  en: (undo|revert) the (last|previous) (three|3) (changes|edits|steps|requests), go back (three|3) steps
  zh: (撤销|撤回|退回|回退)(前|上|最近|)(三|3)(步|次)
- call: {tool: redo_edit, args: {}}
  en: redo, redo (the|that|my) (last|) (change|edit|step), undo the undo, ctrl y
  zh: 重做, 重做(上一步|刚才的操作), 取消撤销, 恢复撤销, 反撤销

- call: {tool: set_length, args: {factor: 1.33, by: $amount, seconds: $length}}
  en: longer, longer by, (lengthen|extend) (it|this|the video|the cut) (by|), lengthen, (its|it is|thats|that is|) (way|a bit|a little|) too short
  zh: 加长, (再|)长(一点|点|一些), (拉|变|剪|弄)长, (太|有点|有些)短, 再长
