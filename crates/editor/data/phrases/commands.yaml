# Wordings that stand for a whole command. en.yaml explains the lists.
#
# An argument that begins with `$` is a slot, which the rest of the clause may fill: `$count` is a number of steps, and
# `$target` a clip, range, file, quote or topic. A word that no slot takes draws a question.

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
