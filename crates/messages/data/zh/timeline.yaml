# Errors in reading subtitles, transcripts and timeline files.
timeline.empty: 这样剪就一帧也不剩了；请多保留一些素材
time.outside: 素材共 {length} 秒，{start} 秒到 {end} 秒之间没有内容；请给出范围之内的时间
clip.unknown: 没有第 {number} 段：时间线上共 {count} 段；请在 1 到 {count} 之间选择
clip.dropped: 第 {number} 段既要删除又要改动；请只选一种
clip.repeated: 第 {number} 段在顺序里出现了两次；每段只写一次
clip.none_left: 这样就一段也不剩了；请至少保留一段
clip.emptied: 第 {number} 段会一点不剩；请少移一些，或者删掉这一段
clip.unmoved: 第 {number} 段无法这样移动：素材到头了，或者步长不足一帧
log.later_release: 这个会话的时间线被更新的版本编辑过；请先升级再继续
log.unreadable: 无法读取这个会话时间线的第 {number} 个操作（{why}）；请重新指定素材，从头开始

# 以下接在时间线文件的名字之后。
otio.not_json: 不是 OpenTimelineIO 文件（{why}）
otio.not_one_timeline: 包含的时间线不是恰好一条；请单独导出这条时间线
otio.no_media: 没有任何片段链接到媒体文件；请链接媒体后重新导出
otio.too_long: 超过了 {hours} 小时或 {clips} 段的上限；请拆分
otio.beyond_file: 用到了 {name} 的 {start} 秒到 {end} 秒，但该文件没有这一段
otio.implausible_format: 的尺寸或帧率不合常理；请重新导出
otio.no_frame: 没有长达一帧的片段
otio.later_release: 由更新的版本写成；请升级后再打开
otio.damaged_metadata: 中的设置已损坏（{why}）；请重新导出，或从其 metadata 中删除 `clipwright`

# 以下说明字幕文件或术语表为什么不能用。
cues.none: 里面没有字幕；请提供 SRT、VTT 或 ASS 文件
cues.too_many: 字幕超过 {limit} 条；请连同素材一起拆分
cues.too_long: 第 {at} 秒的字幕超过 {limit} 个字符；请把它拆成几条
cues.bad_times: 第 {line} 行（`{text}`）需要开始时间和一个更晚的结束时间；请改正
glossary.none: 里面没有术语；请每行写一个
glossary.too_many: 术语超过 {limit} 个；请只保留素材用得到的
glossary.bad_line: 第 {line} 行既不是 {limit} 个字符以内的术语，也不是 `错误写法 = 正确写法`

# 以下接在改过的文字稿的文件名之后。
transcript.rich_text: 被保存成了富文本；请另存为纯文本
transcript.no_lines: 里没有以时间开头的行；请先导出文字稿，并至少保留其中一行

# 以下说明保存的时间线为什么读不出来。
stored.no_clip: 其中没有任何片段
stored.no_such_footage: 它引用了时间线上没有的素材
stored.no_such_item: 它要保留的内容并不存在
stored.no_such_sequence: 它改动的序列并不存在
stored.no_such_source: 它改动的素材并不存在
stored.bad_rate: 它的帧率不合常理
stored.bad_times: 其中的文字和时间对不上
stored.later_revision: 它指向了一个更晚的修订版本
stored.earlier_release: 它是旧版本追加到新版本时间线上的
