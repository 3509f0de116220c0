# What a clause can ask for. Each intent is learnt from the examples beside this file; run `make intent-model` after a
# change to them or to these names.
#
# An order has one or more plain wordings, in English and Chinese. The first whose `{slots}` the clause fills, and which
# makes sense in the session, is carried out and shown to the user. A part in [brackets] is left out if its slot is empty.
# The rules read the English, unless a third item gives the tool and its arguments.

orders:
  highlight:
    - ['a [{length} ]highlight on the theme of {theme}', '以{theme}为主题的精华版[，{length}]']
    - ['make it {length}', '剪成{length}']
    - [a highlight, 剪一个精华版]
  shorter: [['make it [{length} ]shorter', '缩短[{length}]'], [a highlight, 剪一个精华版]]
  longer: [['make it [{length} ]longer', '加长[{length}]']]
  montage: [['a [{length} ]montage', '卡点混剪[，{length}]']]
  shorts: [['[{count} ]shorts[ of under {length}]', '切成[{count}个]短视频[，每个{length}以内]']]
  join: [[join the files, 拼接]]
  keep_range: [['keep {ranges}', '只保留{ranges}']]
  remove_range: [['remove {ranges}', '删掉{ranges}']]
  include_range: [['include {ranges} of the original', '把原片{ranges}加进来'], ['keep {ranges}', '只保留{ranges}']]
  tighten: [[tighten it up, 剪紧凑一点]]
  cut_silences: [[remove the pauses, 去掉停顿]]
  cut_fillers: [[remove the filler words, 去掉语气词]]
  cut_retakes: [[remove the repeated takes, 去掉重录的句子]]
  keep_silences: [[keep the pauses, 保留停顿]]
  keep_fillers: [[keep the filler words, 保留语气词]]
  restore: [['restore {numbers}', '恢复第{numbers}处'], [restore all, 全部恢复]]
  keep_words: [['keep only the sentence {words}', '只留说{words}的那句']]
  remove_words: [['delete the sentence {words}', '删掉说{words}的那句']]
  remove_sentence:
    - ['delete {sentences}', '删掉{sentences}', {tool: edit_by_words, args: {remove_sentences: $sentences}}]
  keep_topic: [['keep the part about {topic}', '只留讲{topic}的那段']]
  remove_topic: [['remove the part about {topic}', '删掉讲{topic}的那段']]
  include_topic: [['include the part about {topic}', '把讲{topic}的那段加进来']]
  keep_seen: [['keep only the shots of {subject}', '只要拍到{subject}的镜头']]
  remove_seen: [['remove the shots of {subject}', '删掉拍到{subject}的镜头']]
  include_seen: [['include the shots of {subject}', '把拍到{subject}的镜头加进来']]
  first_seen: [['start with a shot of {subject}', '以{subject}开头']]
  last_seen: [['end on a shot of {subject}', '以{subject}结尾']]
  drop_clip: [['drop {clips}', '删掉{clips}']]
  clip_first: [['move {clip} to the start', '把{clip}放到开头']]
  clip_last: [['move {clip} to the end', '把{clip}放到最后']]
  swap_clips: [['swap {clips}', '交换{clips}']]
  reverse_order: [[reverse the order of the clips, 把片段顺序倒过来]]
  replace_clip: [['replace {clip} with {files}', '把{clip}换成{files}'], ['replace {clip} with this one', '把{clip}换成这个']]
  add_file: [['add {files} at the end', '把{files}加到最后'], [add this at the end, 把这个加到最后]]
  add_file_first: [['add {files} at the start', '把{files}加到开头'], [add this at the start, 把这个加到开头]]
  remove_file: [['remove {files}', '删掉{files}']]
  undo: [['undo[ {count} steps]', '撤销[{count}步]']]
  redo: [['redo[ {count} steps]', '重做[{count}步]']]

  subtitles: [['add [{colour} ][{language} ]subtitles', '加[{colour}][{language}]字幕']]
  no_subtitles: [[no subtitles, 不要字幕]]
  subtitles_larger: [['large [{colour} ][{language} ]subtitles', '大号[{colour}][{language}]字幕']]
  subtitles_smaller: [['small [{colour} ][{language} ]subtitles', '小号[{colour}][{language}]字幕']]
  subtitles_top: [['[{colour} ][{language} ]subtitles at the top', '[{colour}][{language}]字幕放在顶部']]
  subtitles_bottom: [['[{colour} ][{language} ]subtitles at the bottom', '[{colour}][{language}]字幕放在底部']]
  subtitles_middle: [['[{colour} ][{language} ]subtitles in the middle', '[{colour}][{language}]字幕放在中间']]
  subtitles_word_by_word: [['[{colour} ]word-by-word [{language} ]subtitles', '[{colour}][{language}]逐字字幕']]
  subtitles_language: [['[{colour} ]{language} subtitles', '[{colour}]{language}字幕']]
  subtitles_bilingual: [['bilingual [{languages} ]subtitles', '[{languages}]双语字幕']]
  subtitles_file: [['just the [{language} ]{format} file', '只要[{language}]{format}文件'], ['just the [{language} ]SRT file', '只要[{language}]SRT文件']]
  subtitles_track: [['[{language} ]soft subtitles', '[{language}]软字幕']]
  spelling: [['replace {misheard} with {spelling}', '把{misheard}改成{spelling}'], ['it is spelled {spelling}', '正确写法是{spelling}']]
  spoken_language: [['the speech is in {spoken}', '说的是{spoken}']]
  transcript: [[export the transcript, 导出文字稿]]
  apply_transcript: [[apply the edited transcript, 按改好的文稿剪]]
  title: [['add the title {text} {ranges}', '{ranges}加标题{text}'], ['add the title {text}[ at {time}]', '[在{time}]加标题{text}']]
  no_title: [[no title, 不要标题]]
  watermark:
    - ['add the watermark {text}[ {corner}]', '[{corner}]加水印{text}']
    - ['add the watermark[ {corner}]', '[{corner}]加水印']
  no_watermark: [[no watermark, 不要水印]]
  transitions: [[add transitions, 加转场]]
  no_transitions: [[no transitions, 不要转场]]
  fade_in: [['fade in[ for {length}]', '淡入[{length}]']]
  fade_out: [['fade out[ for {length}]', '淡出[{length}]']]
  fade_both: [['fade in[ for {length}], fade out[ for {length}]', '淡入淡出[{length}]']]
  no_fade: [[no fades, 不要淡入淡出]]

  music: [[add music, 加音乐]]
  music_upbeat: [[upbeat music, 配轻快的音乐]]
  music_calm: [[calm music, 配舒缓的音乐]]
  music_epic: [[epic music, 配大气的音乐]]
  music_sad: [[sad music, 配伤感的音乐]]
  music_dark: [[dark music, 配紧张的音乐]]
  other_music: [[different music, 换首音乐]]
  no_music: [[no music, 不要音乐]]
  music_down: [['music at {percent}', '音乐音量调到{percent}'], ['turn the music down[ by {decibels}]', '音乐调小[{decibels}]']]
  music_up: [['music at {percent}', '音乐音量调到{percent}'], ['turn the music up[ by {decibels}]', '音乐调大[{decibels}]']]
  louder:
    - ['make {pieces} louder', '{pieces}大声一点']
    - ['make {ranges} louder', '{ranges}大声一点']
    - [level the voices, 把人声调到合适的音量]
  quieter:
    - ['make {pieces} quieter', '{pieces}小声一点']
    - ['make {ranges} quieter', '{ranges}小声一点']
    - ['set the volume to {percent}', '音量调到{percent}', {tool: set_volume, args: {percent: $percent}}]
    - [turn the volume down, 声音调小, {tool: set_volume, args: {direction: down}}]
  mute: [['mute {pieces}', '{pieces}静音'], ['mute {ranges}', '{ranges}静音'], [mute the original sound, 去掉原声]]
  unmute: [[unmute, 保留原声]]
  denoise: [[remove the background noise, 降噪]]
  align: [[sync the recordings, 对齐录音]]
  faster: [['{factor}[ for {ranges}]', '[{ranges}]{factor}'], ['speed up[ {ranges}]', '[{ranges}]加速']]
  slower: [['{factor}[ for {ranges}]', '[{ranges}]{factor}'], ['slow down[ {ranges}]', '[{ranges}]放慢']]
  slow_motion: [['{factor}[ for {ranges}]', '[{ranges}]{factor}'], ['slow motion[ for {ranges}]', '[{ranges}]慢动作']]
  normal_speed: [[back to normal speed, 恢复原速]]
  look_warm: [[a warm filter, 暖色滤镜]]
  look_cool: [[a cool filter, 冷色滤镜]]
  look_vivid: [[a vivid filter, 鲜艳滤镜]]
  look_bright: [[brighten it, 调亮画面]]
  look_cinematic: [[a cinematic filter, 电影感滤镜]]
  look_vintage: [[a vintage filter, 复古滤镜]]
  look_black_and_white: [[black and white, 黑白]]
  no_look: [[no filter, 不要滤镜]]

  vertical: [[make it vertical, 改成竖屏]]
  square: [[make it square, 改成方形]]
  landscape: [[make it 16:9, 改成横屏]]
  fit_blur: [[a blurred background, 背景虚化填充]]
  fit_follow: [[follow the face, 裁剪跟随人物]]
  export: [[export it, 导出]]
  for_douyin: [[for TikTok, 按抖音的规格导出]]
  for_youtube: [[for YouTube, 按YouTube的规格导出]]
  for_bilibili: [[for Bilibili, 按B站的规格导出]]
  for_podcast: [[as a podcast, 导出为播客]]
  audio_only: [[audio only, 只要音频]]
  gif: [['a GIF[ of {ranges}]', '[把{ranges}]做成GIF']]
  preview: [[a quick preview, 快速预览]]
  for_editor: [['export for {editors}', '导出{editors}工程'], [export the timeline, 导出时间线]]
  describe: [[what is this video about, 这个视频讲了什么]]

# What cannot be done, and the order that comes nearest.
impossible:
  cannot_voice: {job: [add or change a voice, 配音或变声], nearest: subtitles}
  cannot_generate: {job: [make new footage or write a script, 生成新画面或写脚本], nearest: highlight}
  cannot_erase: {job: [erase or replace things in the picture, 抹掉或替换画面里的东西], nearest: remove_seen}
  cannot_blur: {job: [blur a part of the picture, 给画面局部打码], nearest: remove_seen}
  cannot_retouch: {job: [retouch faces or bodies, 美颜或修人像], nearest: look_warm}
  cannot_stabilise: {job: [steady shaky footage, 防抖], nearest: highlight}
  cannot_enhance: {job: [sharpen or upscale a picture, 提高清晰度或帧率], nearest: look_vivid}
  cannot_graphics: {job: ['add stickers, graphics or animation', 加贴纸、图形或动画], nearest: title}
  cannot_layout: {job: [show two pictures at once, 做画中画或分屏], nearest: join}
  cannot_transform: {job: ['rotate, mirror, zoom, freeze, reverse or loop the picture', 旋转、镜像、放大、定格、倒放或循环], nearest: slow_motion}
  cannot_sound_effects: {job: [add sound effects, 加音效], nearest: music}
  cannot_separate: {job: [take a recording's sounds apart, 分离录音里的声音], nearest: denoise}
  cannot_song: {job: [get a song that is not among your files, 使用你没有提供的歌曲], nearest: music}
  cannot_publish: {job: ['upload, send or download videos', 上传、发送或下载视频], nearest: export}
  cannot_cover: {job: [make a cover or write a post, 做封面或写文案], nearest: describe}
  cannot_file_size: {job: [aim for a file size or choose a codec, 指定文件大小或编码], nearest: preview}
  cannot_part: {job: [do that to only a part of the video, 只对其中一段这样处理]}
  cannot_text_style: {job: [style text in that way, 这样设置文字样式], nearest: subtitles_word_by_word}
  cannot_other: {job: [do anything but edit video and sound, 做剪辑以外的事]}

# These need no wording.
others: [remark, leave, vague, again, ask_cut, ask_abilities, ask_privacy]
