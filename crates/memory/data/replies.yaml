# What the memory adds to a reply, in English and in Chinese.

preference: ["Remembered for later sessions: “{text}”.", "已记住，以后照办：“{text}”。"]
fact: ["Remembered: “{text}”.", "已记住：“{text}”。"]
wording: ["Remembered for the next time that you say it: “{text}”.", "已记住，下次这样说就照此理解：“{text}”。"]
for_a_model:
  - "Remembered: “{text}”. The built-in rules cannot apply it, so it takes effect only with a model."
  - "已记住：“{text}”。内置规则无法执行这条偏好，只有使用模型时才会生效。"
replaced: ["It replaces “{text}”.", "它取代了“{text}”。"]
forgotten: ["Forgotten: “{text}”.", "已忘记：“{text}”。"]
episodes_stay:
  - "Past runs are still remembered; `clipwright memory forget --all` removes them too."
  - "过去的运行记录仍然保留，可用 `clipwright memory forget --all` 一并删除。"
not_found:
  - "Nothing that is remembered fits “{text}”; see `clipwright memory list`."
  - "没有与“{text}”相符的记忆，可用 `clipwright memory list` 查看。"
too_long: ["Not remembered, since it is over {text} characters; shorten it.", "未记住：超过 {text} 个字符，请缩短。"]
too_many:
  - "Not remembered, since there are {text} preferences already; forget one first."
  - "未记住：已有 {text} 条偏好，请先删除一条。"
unclear:
  - "Not remembered, since it is unclear which part is the rule: “{text}”. State the rule alone, or keep all of it with `clipwright memory add`."
  - "未记住，因为无法确定哪一部分是长期规则：“{text}”。请单独说明规则，或用 `clipwright memory add` 保存整句。"
anonymous:
  - "Nothing was remembered or forgotten, since the request names no `user`."
  - "请求没有指定 `user`，因此没有保存或删除任何记忆。"
dry_run: ["The memory was not changed. A real run would say:", "记忆没有改动。实际运行时会说："]
passed_on: ["The model was told your preference: “{text}”.", "已把你的偏好告知模型：“{text}”。"]
unread: ["The memory could not be read, so no preference was applied or kept: {text}.", "无法读取记忆，因此没有应用或保存任何偏好：{text}。"]
unwritten: ["The memory could not be written, so nothing was kept or forgotten: {text}.", "无法写入记忆，因此没有保存或删除任何内容：{text}。"]
no_episode: ["This run could not be added to the memory: {text}.", "本次运行未能记入记忆：{text}。"]
