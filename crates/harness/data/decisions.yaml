# How people answer a request for approval. Case and the kind of apostrophe do not count.

assent:
  [yes, y, yeah, yep, yup, ok, okay, sure, of course, all right, alright, approve, approved, i approve, confirm, confirmed,
   agreed, proceed, go ahead, do it, run it,
   是, 是的, 对, 对的, 好, 好的, 好啊, 好吧, 可以, 可以的, 行, 行的, 没问题, 同意, 我同意, 批准, 确认, 确定, 允许, 执行, 执行吧,
   對, 沒問題, 確認, 確定, 允許, 執行]

refusal:
  ["no", n, nope, nah, no way, not now, never, deny, denied, decline, declined, reject, rejected, not approved, cancel,
   cancel it, cancel that, stop, abort, "don't", do not, "don't do it", do not do it, "don't do that", do not do that,
   "don't run it", do not run it,
   不, 否, 不是, 不对, 不好, 不行, 不要, 不用, 不了, 不要了, 不用了, 不可以, 不同意, 我不同意, 不批准, 不允许, 不要执行, 别, 别执行,
   先不要, 算了, 取消, 拒绝, 停, 停止, 不對, 不允許, 別, 拒絕]

# These refuse whatever follows them, as in "don't refund it", unless that is a reassurance or the answer is a question.
prohibition: ["don't ", "dont ", "do not ", 不要, 不用, 不许, 不許, 不准, 不能, 别, 別, 勿, 先别, 先別, 先不, 暂不, 暂时不, 暂时别]
reassurance:
  [worry, mind, care, know, understand, ask, bother asking, forget, wait, hesitate, stop,
   紧, 緊, 问, 問, 再问, 确认, 担心, 客气, 谢, 忘, 等, 停, 犹豫, 的, 人]

# These go with either, and decide nothing by themselves.
courtesy: [please, thanks, thank you, 请, 谢谢, 谢谢你, 麻烦了, 請, 謝謝]
