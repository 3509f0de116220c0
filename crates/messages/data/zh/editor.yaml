# The editor's replies, questions and errors.

unparsed.not_understood: 我不知道该怎么处理“{clause}”。
unparsed.contradiction: “{clause}”和请求里的另一处要求矛盾。
unparsed.bad_time: “{clause}”里的时间我没看明白。
unparsed.keep_or_remove: “{clause}”是要保留这一段，还是删掉这一段？
unparsed.needs_shape: 我没法对素材本身做“{clause}”，素材自带的黑边会保留。改画幅时我可以选择怎么填满画面，例如“改成竖屏，不要黑边”或“改成竖屏，背景虚化”。
unparsed.torn: 我不确定“{clause}”指的是什么，可能是：
unparsed.impossible: “{clause}”我做不到：我不能{job}。
unparsed.nearest: 我能做的里面最接近的是：
unparsed.choice: "  {number}. {wording}"
unparsed.by_rules_alone: （目前只能理解简单直接的说法：{why}）
ask.choose: 请回答序号，或者换个说法；回答“跳过”，我就只做其余部分。
read.as: 我把{clause}理解为“{wording}”。
read.recalled: 按你以前的解释，我把{clause}理解为“{wording}”。
read.remarks: 以下内容我当作说明，没有据此改动：{remarks}。
slot.both: "{first}和{second}"
slot.seconds: "{seconds}秒"
slot.factor: "{factor}倍速"
slot.clip: 第{place}段
slot.last_clip: 最后一段
slot.sentence: 第{place}句
slot.last_sentence: 最后一句
slot.from_the_end: 倒数{item}
slot.first: 前{seconds}秒
slot.last: 最后{seconds}秒
slot.range: "{start}到{end}"
slot.onwards: "{start}到结尾"
slot.until_last: "{start}到最后{seconds}秒之前"
answer.cut: 成片时长 {seconds} 秒，共 {clips} 段，画面 {width}×{height}，{subtitles}，{music}。素材共 {footage} 秒（{files}）。
answer.no_cut: 还没有剪出成片。
answer.subtitles: 有字幕
answer.no_subtitles: 没有字幕
answer.music: 有音乐
answer.no_music: 没有音乐
answer.abilities: 我能剪精华版、短视频和卡点混剪；按时间、台词、话题或画面内容剪辑，去停顿和语气词；加字幕、音乐、标题、水印、淡入淡出和滤镜；改速度和画幅，修声音；按平台规格导出，或导出给其他剪辑软件。用你自己的话说就行，说“撤销”可以收回任何改动。
answer.privacy: 剪辑在我运行的这台机器上完成，不需要账号、密钥或费用，只有首次下载模型时需要联网。除非指定了在线模型或服务器，你的内容不会发到别处。我生成的音乐是为你的视频现做的，可以随意使用。
quote.no_sentence: 没有第 {place} 句，成片一共 {count} 句。
ask.reword: 可以换个说法吗？也可以回答“跳过”，我就不做这一项。我能剪精华版、短视频和卡点混剪，按时间或台词剪辑，去停顿，改画幅，修声音，以及加字幕、音乐和效果。
ask.what: 你想怎么剪？例如：“剪成30秒的精华版，加上字幕和轻快的音乐”、“保留第3秒到第9秒”或“加字幕”。

done: 剪好了：素材 {footage}，成片 {seconds} 秒。
model.unused: 模型暂时用不了（{why}），所以我按内置规则完成了。
model.no_ranking: 模型没能给片段打分（{why}），所以片段是按内置规则选的。
joined: 已按 {names} 的顺序使用 {count} 个文件。
preference.applied: 已按你的偏好处理：“{text}”。
preference.in_part: 已部分按你的偏好处理：“{text}”。
preference.unread: 内置规则无法执行这条偏好，未应用：“{text}”。
preference.passed_on: 已把你的偏好告知模型：“{text}”。

trimmed: 保留了 {parts}。
trimmed.clamped: 素材在 {end} 就结束了，没到你说的时间。
short: 可用的素材只有 {seconds} 秒，所以成片比你要的 {wanted} 秒短。
short.of_the_cut: 除去已经剪掉的部分，只有 {seconds} 秒可选。重新附上原文件，就能从头剪出 {wanted} 秒。
moments: 保留的片段和理由：
left_out: 没有选用：{parts}。

reason.hook: 开场抓人
reason.payoff: 收尾有力
reason.favoured: 模型评分高
reason.event: 有事发生，完整保留
reason.whole_thought: 一句完整的话
reason.spoken_passage: 一段话，在停顿处剪开
reason.main_topic: 紧扣主题
reason.feeling: 情绪饱满
reason.reaction: 连同之后的现场反应
reason.exciting_sound: 现场声音热烈
reason.motion: 画面动感强
reason.clear_picture: 画面清晰、光线好
reason.variety: 补上了其他片段没有的内容
reason.all_there_is: 素材很短，所以整段保留
reason.photo: 照片
reason.voice: 听起来有人声
reason.best_available: 画面有瑕疵，但没有更好的素材

flaw.damaged: 文件损坏
flaw.black: 黑屏
flaw.out_of_focus: 失焦
flaw.shaken: 抖动严重
flaw.frozen: 画面静止

mood.upbeat: 轻快
mood.calm: 舒缓
mood.epic: 大气
mood.sad: 伤感
mood.dark: 低沉

subtitles.no_speech: 字幕：这段素材里没有人说话，所以没有加。
music.composed: 音乐：你没有提供音乐，所以我编了一段免版税的{mood}配乐（{bpm} BPM），说话时自动压低，随画面一起结束。
music.given: 音乐：{name}（{bpm} BPM），说话时自动压低。
music.chosen: 音乐：{name}（{bpm} BPM），是 {count} 首里最符合“{mood}”的一首，说话时自动压低。
music.no_other: 你只提供了这一首，想换的话请再给一首，或给一个音乐文件夹。
music.skipped: 音乐文件夹里跳过了：{parts}。
transitions: 转场：{count} 处叠化。
transitions.no_join: 转场：没有可以加转场的接点，所以没有加。
checked: 已检查成片：时长、画面、音画同步和音量（{loudness} LUFS，峰值 {peak} dBTP）。
checked.silent: 已检查成片：时长和画面。成片没有声音。
files: 文件：

quote: “{words}”
remark: "{subject}（{remark}）"
limit.speed: "{asked} 倍速超出了范围，请在 {least} 倍到 {most} 倍之间选择"
limit.montage: 混剪最长 {limit}，做不到 {asked}，请改短一些
limit.shortest: 成片至少要有 {limit}，做不到 {asked}，请改长一些
limit.shorts: 一次能剪 1 到 {most} 条短视频，做不到 {asked} 条，请换个数量
limit.short: 每条短视频可以是 {least}到 {most}，做不到 {asked}，请换个时长
limit.text: 标题或水印最多 {most} 个字，请缩短一些
limit.effects: 一次最多加 {most} 个标题、{most} 处变速，请减少一些
duration.hours: "{count} 小时"
duration.minutes: "{count} 分钟"
duration.seconds: "{count} 秒"
spoken.named: 语音按你指定的语言（{language}）识别。
spoken.detected: 语音的语言逐句自动识别。
ask.translator: 素材里说的是另一种语言，翻译需要模型。请加上 --model 继续，或回答“跳过”，按原话的语言加字幕。

done.sound: 剪好了：素材 {footage}，音频 {seconds} 秒。
done.shorts: 剪好了：{count} 条视频，最长 {seconds} 秒。
done.changed: 改好了：现在是 {seconds} 秒。
done.unrendered: 剪好了：素材 {footage}，剪后 {seconds} 秒，没有渲染视频。
joined.many: 使用了 {count} 个文件。
joined.one: 用了 {given} 个文件中的 1 个：{names}。
joined.some: 用了 {given} 个文件中的 {count} 个，顺序为 {names}。
joined.some.many: 用了 {given} 个文件中的 {count} 个。
damaged: 素材在这些地方已损坏：{parts}。成片在那里会卡住、花屏或没有声音。请重新拷贝文件，或剪掉这部分。
damaged.more: 另有 {count} 处
undecodable_sound: 当前的 FFmpeg 无法解码 {parts} 的声音，因此没有用上。请用 AAC 音频重新保存。
alternative_tracks: "{name} 的第 {numbers} 条音轨是配音或解说，没有混入。想改用它，请说“用第{first}条音轨”。"
rtmd_timecode: 用达芬奇请导入 .otio 文件。FCPXML 里 {parts} 从零开始计时，这是 Final Cut Pro 对索尼素材的要求。
skipped: 跳过了：{parts}。
subtitle_track: 没有保留 {parts} 自带的字幕轨。如需保留，请把它另存为 SRT 文件后一并提供。
skip.stray: 不是素材
skip.hidden: 隐藏文件
skip.leads_outside: 指向文件夹之外的链接
skip.unreadable: 已损坏或不完整
skip.name_not_utf8: 文件名不是 UTF-8 编码，请重命名
skip.heic: 这个 FFmpeg 读不了，请另存为 JPEG
skip.too_large: 超出限制
skip.sound: 没有画面
skip.duplicate: 与另一个文件重复
skip.live_photo: 实况照片的动态部分
skip.our_output: 之前导出的成片
aligned: 已把 {name} 和 {with} 对齐：它从 {offset} 秒开始，已放进时间线，默认关闭。
aligned.heard: 已把 {name} 和 {with} 对齐：它从 {offset} 秒开始，成片使用它的声音。
aligned.unmatched: 不是同时录的，所以单独保留：{parts}。
aligned.left_out: 主机位没有拍到，所以没有使用：{parts}。
lost: 时间线里有、但成片无法呈现的：{parts}。
loss.effect: 效果“{name}”
loss.transition: 转场“{name}”
loss.transition_style: 转场“{name}”的样式（已改为叠化）
loss.clip: 没有媒体文件的片段“{name}”
loss.layer: 轨道“{name}”的叠加效果（它会完全盖住下层）
loss.sound_track: 音轨“{name}”
loss.marker: 标记“{name}”

montage: 混剪：{count} 个片段，剪辑点都在节拍上。
montage.no_beat: 混剪：{count} 个片段。没有稳定的节拍可卡，所以按均匀的节奏剪。
arranged: 现在的片段顺序：
arranged.shortened: 替换后变短的片段：{parts}。
shorts: 各条短视频和理由：
shorts.fewer: 素材只够剪出 {count} 条，不到你要的 {wanted} 条。

removed: 删掉了 {count} 处，共 {seconds} 秒：
removed.hint: 想恢复某一处，可以接着说“恢复第{number}处”。
removed.before_choosing: 挑选之前，先从素材里删掉了 {count} 处，共 {seconds} 秒。
removal.silence: 空白
removal.filler: 语气词
removal.retake: 重复的话
removal.seen: 按画面内容
removal.words: 按你的要求
not_found: 找过，但没有发现：{parts}。
left_whole: 整段保留：{parts}。
lack.no_sound: 没有声音
lack.silent: 从头到尾都是静音
lack.no_speech: 没有人说话
restored: 已恢复：
restored.none: 之前没有删过内容，所以没有可恢复的。
transcript: 文稿：{count} 行。用任意文本编辑器删掉不要的行或字，再附上这个文件说“应用文稿”。
transcript.no_speech: 文稿：这段素材里没有人说话，所以没有导出。
transcript.reordered: 句子已按文稿里的新顺序排列。
transcript.unchanged: 文稿里没有删掉内容，所以没有剪。
ignored.added: 第 {line} 行在素材里没有说过，所以不起作用：{quote}
ignored.reworded: 第 {line} 行有素材里没说过的字，所以这句话完整保留：{quote}
ignored.already_cut: 第 {line} 行之前已经剪掉了：{quote}
ignored.repeated: 第 {line} 行出现了两次，所以没有调整顺序：{quote}
ignored.unmovable: 第 {line} 行在这个剪辑里无法移动：{quote}

reframed: 画幅：{width}×{height}，{how}。
reframed.plain: 画幅：{width}×{height}。
fit.blur: 画面完整保留，背景模糊填充
fit.bars: 画面完整保留，加黑边
followed.face: 跟随人脸 {seconds} 秒
followed.speaker: 跟随说话的人 {seconds} 秒
followed.both: 同时显示多人 {seconds} 秒
followed.subject: 跟随主体 {seconds} 秒
followed.motion: 跟随运动 {seconds} 秒
followed.centre: 居中 {seconds} 秒
followed.whole: 显示完整画面 {seconds} 秒
effects: 效果：{parts}。
effects.no_picture: 成片没有画面，所以看不到：{parts}。
effect.speed: "{factor} 倍速"
effect.speed.part: 指定的一段 {factor} 倍速
effect.fade_in: 淡入 {seconds} 秒
effect.fade_out: 淡出 {seconds} 秒
effect.lut: LUT {name}
effect.title: 标题{quote}（{time}）
effect.watermark: 水印 {mark}
look.natural: 原色
look.warm: 暖色调
look.cool: 冷色调
look.vivid: 色彩鲜艳
look.bright: 提亮
look.cinematic: 电影感
look.vintage: 复古
look.black_and_white: 黑白
sound: 声音：{parts}。
sound.none: 声音：素材没有声音，所以没有处理。
sound.level: 人声音量已统一
sound.denoise: 已降噪
sound.mute: 已去掉原声
sound.tracks: 使用音轨 {numbers}
subtitles.burned: 字幕：{count} 条，已压进画面，并另存为文件。
subtitles.track: 字幕：{count} 条，做成了可开关的字幕轨，并另存为文件。
subtitles.file: 字幕：{count} 条，已存为文件。
subtitles.none_in_cut: 字幕：字幕文件里没有落在成片范围内的内容，所以没有加。
subtitles.imported: 字幕来自 {parts}。
subtitles.corrected: 按词表改正了：{parts}。
subtitles.no_corrections: 词表没有发现需要改正的地方。
subtitles.translated: 模型翻译了 {count} 句。
subtitles.untranslated: 没有可用于翻译的模型，所以字幕用的是原话的语言。

preset.youtube: 已按 YouTube 的规格导出。
preset.douyin: 已按抖音的规格导出。
preset.bilibili: 已按B站的规格导出。
preset.podcast: 已按播客的规格导出。
preset.audio: 只导出了声音。
preset.gif: GIF 没有声音。
preset.preview: 这是小尺寸的快速预览。接着说“导出成片”，就能得到完整画质。
uncarried: 其他剪辑软件从时间线里读不到：{parts}。
uncarried.subtitles: 字幕（请导入字幕文件）
uncarried.framing: 画幅的跟随或模糊背景
uncarried.fades: 淡入淡出
uncarried.colour: 调色
uncarried.titles: 标题
uncarried.watermark: 水印
uncarried.mix: 音量和声音处理
checked.sound: 已检查成品：时长和音量（{loudness} LUFS，峰值 {peak} dBTP）。
unused.no_room: 时长不够
unused.flawed: 整段损坏、黑屏、失焦或抖动
unused.too_short: 不到一拍
unused.near_duplicate: 和另一个更好的几乎一样
unused.accidental: 像是误拍
unused.no_picture: 没有画面
effects.no_watermark: 没有添加水印。素材画面里自带的水印去不掉。

# Lines of a reply.
moment: "{number}. {place}  {what}"
moment.said: "   {quote}"
match: "{place} {quote}"
removed.line: "{number}. {place}  {kind} {words}"
clips.counted: 现在共有 {count} 段。
included: 已加入 {parts}。
sources.added: 已添加 {parts}。
sources.added.many: 已添加 {count} 个文件。
sources.removed: 已移除 {parts}。
title.hidden: 标题{quote}所在的画面不在成片里，所以没有显示。
undone: 已撤销上一步。
undone.several: 已撤销最近 {count} 步。
redone: 已恢复被撤销的改动。

# Progress.
stage.waiting: 正在排队
stage.finding_topic: 正在查找话题

# Errors.
align.no_match: 这些文件里没有相同的声音，无法对齐；请提供同时录制、并且都有声音的文件
align.stray_sound: "{path} 没有画面，也不是和视频同时录的；如果要用作配乐，请说“加音乐”，或者要求拼接这些文件"
arrange.no_footage: 所有素材都已用上；请指定一个用来替换的文件
asset.missing: "{path} 已经不在了；请放回原处，或者不用它：“不要音乐”“不要水印”或“不要LUT”"
asset.changed: "{path} 在添加之后被改动过；请重新添加"
cue.lacks_a_line: 这条字幕是双语的；请每种语言各写一行
cue.length: 一条字幕至少要有一个字，最多 {most} 个字符
cue.none_there: 第 {at} 秒没有字幕；请给出有字幕的时间
export.failed_check: 成片没有通过检查（{faults}）；文件保留在 {kept}
export.premiere_rate: Premiere XML 不支持每秒 {rate} 帧；请改用 FCPXML 或 OTIO
export.user_only: 只有用户才能设置 output_path 和 overwrite
file.ambiguous: 有多个文件都叫 {name}；请连同文件夹一起写出
file.cannot_open: 无法打开 {path}（{why}）；请检查文件名和文件夹
file.is_folder: "{path} 是文件夹；请指定一个文件"
file.missing: "{path} 不存在；请检查文件名和文件夹"
file.not_a_file: 它不是文件；请指定一个文件
file.not_given: "{path} 不在你提供的文件之中"
file.refused: "{path} {why}"
file.unusable: 无法使用 {path}：{why}
frame.moved: "{name} 已不在原来的位置；请放回去"
frame.no_source: 没有编号为 {source} 的素材；时间线上共 {count} 个，从 0 开始编号
frame.outside: "{name} 在第 {at} 秒没有画面；请给出 0 到 {length} 之间的时间"
glossary.bad_term: 词表里的 {spelling} 不是名字或术语；请改正
input.montage_and_shorts: 混剪和短视频不能同时做；请只选一种
input.no_footage: 没有可剪的视频；请在要求后面写上文件名
input.no_transcript: 没有可用的文稿；请在要求后面写上改好的文本文件
input.no_watermark: 水印需要文字或图片；请用引号写出文字，或在素材后面写上图片
input.not_otio: 无法读取 {name}：时间线只支持 OTIO；请导出为 .otio
input.nothing_removed: 还没有删除过任何内容；请在做过删除的会话里提出（--continue），并且不要再指定素材
input.nothing_to_add: 没有可添加的文件；请在要求后面写上文件名
input.several: 一次剪辑只能用一个{kind}；请在 {one} 和 {other} 中选一个
input.unwanted_music: 你提供了音乐，但要求里说不要音乐；请去掉其中一个
input_kind.glossary: 词表
input_kind.lut: LUT 文件
input_kind.timeline: 时间线
input_kind.transcript: 文稿
language.unheard: 无法转写 `{name}` 语音；请给出 en、zh、de 这样的代码，或者 {auto}
language.unknown: "`{name}` 不是语言代码；请给出 en、zh、ja 这样的代码"
length.no_more: 现在长 {now} 秒，前后都没有更多素材了；请添加文件，或按时间指定要加入的片段
length.too_short: 现在长 {now} 秒，这样会剩下不到一秒；请少剪一些
lut.missing: 没有提供 LUT；请在素材后面写上 .cube 文件
montage.no_picture: 没有任何画面长达一拍；请提供更长的视频，或者照片
music.too_short: "{name} 可播放的声音不足一秒；请换一首音乐"
output.exists: "{path} 已存在；请换一个输出文件名"
output.exists.overwrite: "{path} 已存在；请换一个输出文件名，或加上 --overwrite"
output.is_folder: "{path} 是文件夹；请换一个输出文件名"
output.is_source: "{path} 是素材，素材永远不会被覆盖；请换一个输出文件名"
output.not_a_folder: "{path} 不是文件夹；请换一个输出文件名"
output.nowhere: 请求里没有说明输出到哪里
output.unknown_kind: 无法写入 {path}；文件名请以 .{known} 之一结尾，文件夹请以 / 结尾
quote.empty: 请引用要保留或删除的话；每条至少要有一个字
quote.limit: 最多 {most} 条引文，每条最多 {characters} 个字符；请导出文稿后直接修改
quote.no_speech: 时间线上没有人说“{quote}”，也没有人说别的；请按时间来剪
quote.unsaid: 没有人说“{quote}”；最接近的是第 {at} 秒的“{nearest}”；请按识别出的文字来引用
redo.nothing: 没有可重做的操作；只有刚撤销的改动才能恢复
request.is_file: "{text} 是文件；请先写要求，再写文件"
request.too_long: 要求超过了 {most} 个字符；请写短一些
restore.nothing_left: 没有第 {number} 处删除，或者它已经恢复；没有可恢复的了
restore.unknown: 没有第 {number} 处删除，或者它已经恢复；还剩 {count} 处可选，最后一处的编号是 {last}
revision.unknown: 版本 {revision} 没有时间线；最新版本是 {latest}
sentence.none_there: 第 {at} 秒没有人在说话；可以用 list_sentences 查看时间
shorts.crossed_bounds: 最短时长（{shortest} 秒）大于最长时长（{longest} 秒）；请对调
shorts.none_fits: 找不到长度在 {shortest} 秒到 {longest} 秒之间的完整段落；请放宽时长范围
sound.track_zero: 没有第 0 条音轨；音轨从 1 开始编号
source.changed: "{path} 在加入时间线之后被改动过；请重新开始，或者说“去掉 {name}”"
source.in_the_cut: "{name} 已经在成片里了；要移动请说段号，比如“把第2段移到最后”；要再放一遍，请重新附上这个文件"
source.missing: "{path} 已经不在了；请放回原处，或者说“去掉 {name}”"
source.none: 请至少指定一个视频
source.unknown: "{name} 不在时间线上；请指定时间线上的文件"
speed.not_in_cut: "{start} 秒到 {end} 秒不在成片里，无法变速"
speed.too_long: 按这个速度，成片会超过 {hours} 小时；请少放慢一些
subtitles.misfit: "{file} 与 {footage} 对不上：字幕从第 {start} 秒开始，而素材只有 {length} 秒；请提供这段素材的字幕，时间从素材开头算起"
subtitles.off: 时间线上没有字幕；请先调用 generate_subtitles
subtitles.only_excerpt: 时间线文件里只有第一版成片的字幕；其余部分请同时提供 {name}
subtitles.two_files: "{one} 和 {other} 都对应 {footage}；请只给一个"
subtitles.unpaired: 不清楚 {name} 对应哪段素材（{files} 个字幕文件，{videos} 段素材）；请让字幕与素材同名，例如 talk.mp4 对应 talk.srt
target.not_in_cut: 这一部分不在成片里；请先把它加进来
timeline.media_missing: 用到的文件找不到（{names}）；请把它们放在同一个文件夹，或者一并指定这些文件或其文件夹
timeline.none: 这个会话还没有时间线；请提供 video_path
timeline.too_long: 成片会超过 {hours} 小时；请少加一些
title.length: 标题或水印须有 1 到 {most} 个字符；请修改文字
topic.limit: 请给出 1 到 {most} 个要保留或删除的话题，每个最多 {characters} 个字符
topic.no_speech: 时间线上没有人说话，无法按话题查找；请按时间来剪
topic.unsaid: 没有人谈到“{topic}”；最接近的是第 {at} 秒的“{nearest}”；请换个说法，或直接引用原话
transcript.no_match: 与这段素材里说的话对不上；请重新导出文稿
transcript.other_footage: 是另一段素材（{name}）的文稿；请用在那段素材上，或重新导出
translation.count: 有 {wanted} 句话，却给了 {given} 条译文；请为 generate_subtitles 的 to_translate 中的每一句各给一条
translation.length: 第 {number} 条译文须有 1 到 {most} 个字符
undo.nothing: 没有可撤销的操作
undo.too_many: 只能撤销 {count} 步
watermark.both: 水印只能是文字或图片；请只给一种
watermark.missing: 水印需要文字或图片；请提供其中一种
volume: 音量：{subject}为 {percent}%（{decibels} dB）。
volume.silent: 音量：{subject}已静音。
volume.of_music: 音乐
volume.of_footage: 原声
volume.of_clip: 第 {clip} 段
volume.of_part: 这一部分
volume.no_amount: 请用分贝或百分比给出音量，或者说明调大还是调小
volume.no_music: 现在没有音乐，无法调整音量；请先加音乐
volume.music_in_part: 音乐全程只有一个音量；遇到人声会自动压低
volume.muted: 原声已经关掉了；请先说“恢复原声”
volume.of_all: 整体
effects.no_titles: 已去掉标题。
undo.new_footage: 附上新素材会开始新的剪辑，没有可撤销或重做的内容；请不要附上文件
undone.redo_hint: 说“重做”可以恢复。

# 画面识别。
sight.subject: "{name}"
sight.separator: 、
sight.kept_one: 我留下了 1 个片段：{subjects}。
sight.kept_each: 我留下了 {count} 个片段：{subjects}。
sight.kept_among: 我留下了 {count} 个片段，里面有{subjects}。
sight.blind: 这次没能看画面，只按动作和声音挑选（{why}）。
sight.kept: 只保留了有{subject}的镜头：{parts}。
sight.removed: 去掉了有{subject}的镜头：{parts}。
sight.moved.first: 以{subject}开头。
sight.moved.last: 以{subject}结尾。
sight.one_shot: 成片里只有一个{subject}的镜头，不能同时放在开头和结尾
sight.absent: 素材里没有拍到“{subject}”；请换个说法，或按时间指定
sight.limit: 请给出 1 到 {most} 个要找的内容，每个最多 {characters} 个字符
theme: 优先选了有{theme}的镜头。
theme.absent: 素材里没有看到{theme}，所以没有按它挑选。
ask.absent: 我在素材里没有找到{subject}。
ask.absent_from_cut: 素材里有{subject}，但现在的成片里没有。
ask.absent.shows: 素材里有{subjects}。
ask.absent.next: 目前没有做任何改动。要改找别的吗？也可以回答“跳过”，我就不做这一项。
about.shows: 时长 {length}，画面里有{subjects}。
about.unsure: 时长 {length}。我认不准画面里是什么。
about.blind: 时长 {length}。这次没能看画面（{why}）。
about.silent: 没有人说话。
about.says: 最贴近主题的几句话：
look.outside: 第 {at} 秒没有画面；请给出 0 到 {length} 之间的时间
