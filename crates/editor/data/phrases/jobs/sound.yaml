# The footage's own sound. speech.yaml explains the notation.

en:
  original_sound: (original|existing|natural|source|ambient|camera|clip|videos|video) (sound|sounds|audio|audio track),
    audio, sound
  voice: (original|existing|source) (music|soundtrack|voice|voices), (my|our) (voice|voices),
    (the|) (voice|voices|dialogue|narration|speech|vocals|voiceover|voice over),
    (over|under|behind|on top of) (the|my) (original|) (audio|sound|voice)
  level: (normalize|normalise|normalized|normalised|normalizing|normalising|normalization|normalisation) (the|) (volume|loudness|levels|audio levels|sound levels|),
    (level|level out|even out|balance|balance out|equalize|equalise|match|fix|smooth out|even up) (the|our|their|my|) (volume|volumes|loudness|levels|audio levels|sound levels|volume levels|voices),
    (level|level out|even out|balance|balance out) (the|) (audio|sound|speakers|voice), leveling, levelling,
    level (it|them) (out|), even (it|them) out,
    (even|consistent|same|equal|uniform|balanced) (volume|loudness|levels|audio levels),
    (volume|loudness|levels|volumes) (is|are|) (even|consistent|uneven|inconsistent|the same|equal|all over the place),
    equally loud, (volume|loudness) (normalization|normalisation|leveling|levelling),
    (one|one of the) (speaker|voice|person|speakers|voices) is (much|way|a lot|) (louder|quieter) (than the other|),
    (my|the|our) (guest|cohost|co host|interviewee|friend|host) is (much|way|a lot|a bit|too|) (quieter|louder|quiet|loud) (than me|than i am|),
    (volume|loudness) (jumps|varies|changes|goes up and down) (around|a lot|between clips|), (sound|be) equally loud,
    (the|) same (volume|loudness|level), loudness
  # Near music, these may mean its volume.
  either unknown level: make (it|this|the video|the audio|the sound|my voice|the voice|the voices) (a bit|a little|) louder,
    (turn up|boost|raise|increase) (the|my) (volume|audio|sound|voice), turn (it|the volume|the sound|the audio) up,
    (audio|sound|volume|voice|its|it is) (is|) too (quiet|low)
  filler: across (the|all|all the|both|) (clips|videos|files|recordings), everyone, everyones, both speakers, a lot,
    by (their|the|) (sound|audio|waveform|waveforms), using (their|the) (sound|audio),
    (were|) (recorded|shot|filmed) (at the same time|simultaneously), (of|from) the same (talk|event|interview),
    external, separate, (recorded|filmed|shot) the same (talk|event|interview|thing|show)
  denoise: denoise, de noise, denoised, denoising, noise (reduction|removal|suppression|cancellation),
    (clean up|clean) (the|my) (audio|sound), (cleaner|clearer) (audio|sound), audio cleanup
  noise: (background|wind|fan|room|white|ambient|traffic|ac|air conditioner|mic|) (noise|noises|hiss|hum|buzz|static),
    hissing, humming, buzzing, (fan|ac|air conditioning|fridge|wind|traffic) in the background, rumble, crackle,
    crackling
  noise complaint: (too|) noisy, hissy
  mute: mute, muted, muting, silent, silence (the|) (original|) (audio|sound|video|clips|footage)
  not mute: unmute, un mute
  tune: track
  track: tracks, (audio|sound|mic|microphone) (track|tracks|stream|streams)
  all_tracks: (mix|merge|combine|use|keep|mix down|include|blend) (all|both|all the|all of the|every|the|the two|both of the) (audio|sound|) (tracks|track) (together|) (down|),
    (all|both) (the|) (audio|sound|) tracks (mixed|)
  want: mix
  align: sync, synced, sync up, syncing, synchronize, synchronise, synchronized, synchronised, align, aligned, line up,
    (line|sync|match) (them|these|it|everything) up, multicam,
    line (the|these|both) (two|) (recordings|files|cameras|clips) up, in sync,
    (use|take|replace the audio with|replace the sound with) the (sound|audio) (from|of) (the|my) (external|) (mic|microphone|recorder|lav),
    (use|replace the audio with|replace the sound with) (the|my) (external|) (mic|microphone|recorder|lav) (audio|sound|recording)
  video: camera, (mic|microphone|lav|recorder) (recording|audio|file|),
    (external|separate) (audio|sound) (recording|file|)
  videos: cameras, angles, camera angles, (two|three|both) (cameras|mics|phones|recorders)

zh:
  original_sound: 原声, 原音, 同期声, 现场声, 声音, 音频,
    (原来|原本|原有|原始|原视频|视频|现场|素材|原)(的|)(声音|音频), (原来|原本|原有|原始|原视频|原)(的|)音轨
  voice: 人声, 语音, (说话|我)(的|)声音, 说话声, (原来|原本|原有)(的|)(音乐|背景音乐), 说的话, 说话内容
  level: (统一|均衡|平衡|标准化|拉平|调匀|归一化|拉齐|调平)(一下|下|)(各段|每段|两个人|所有人|)(的|)(音量|响度|人声|声音大小|人声音量|声音),
    (音量|响度|人声|声音大小|人声音量|声音)(都|要|给我|)(统一|均衡|平衡|标准化|拉平|调匀|归一化|一致|拉齐|调平|均匀|调均匀|调一致|调成一致|调成一样|调成一样大|调到一样大|一样大|保持一致|调得一样大),
    (音量|声音|人声|声音大小)(忽大忽小|时大时小|不一致|不一样|不均匀|不统一|一大一小|大小不一),
    (声音|音量)(一个大一个小|有大有小|有高有低|差太多|差很多|不平衡|不均衡), 音量(调|弄)(得|成|到|)(差不多|一样|一致)
  either unknown level: (声音|音量|人声)(太|有点|比较)(小|低|轻), (声音|音量|人声)(调|放|开|加|弄|)(大|高)(一点|点|一些|些),
    (声音|音量|人声)(调|放|加)大, (调大|调高|提高|加大|放大)(一点|点|)(音量|声音|人声)
  filler: 两个人, 两人, 各段, (按|根据|按照|靠|通过)(声音|音频|波形), 同时(录|拍|录制|拍摄)的, 同一场的
  denoise: 降噪, 去噪, 除噪, 消噪, 降(个|一下|下)噪, 降噪处理, (声音|人声)(弄|处理|调)(得|)(干净|清楚|清晰)
  noise: (背景|环境|)(的|)(噪音|噪声|杂音), 底噪, 电流声, 风噪, 风声, 嗡嗡声, 空调声, 沙沙声
  noise complaint: (背景|环境|)(太|很|有点|比较)(吵|嘈杂),
    (背景|环境|)(噪音|噪声|杂音|底噪|风噪)(太|很|有点|比较)(大|重), (风声|电流声|空调声|嗡嗡声)(太|很|有点|比较)(大|重),
    (噪音|杂音|底噪)(太|很|有点|比较)多
  remove: 消除, 消掉, 降低, 压掉, 滤掉, 清除, 清掉, 关了, 关
  mute: 静音, 消音, 无声, 静音掉
  track: 音轨, 声轨, 轨, 轨道, 音频轨道
  all_tracks: (混合|合并|混|用|使用|保留)(所有|全部|两条|两个|多条)(的|)(音轨|声轨), (混合|合并)音轨,
    (所有|全部|两条|两个|多条|几条)(的|)(音轨|声轨)(都|)(混合|合并|混在一起|混到一起|混起来|合在一起|要|用上|保留|混音)
  align: (两|三|几)(个|段|条)(视频|录音|文件|机位)(的|)(声音|音频|)(对齐|同步), 对齐, 同步, 对轨, 合板, 多机位(同步|对齐|), 音画(同步|对齐), 对上, 对(一下|下|个)轨, 对(一下|下)(声音|音频),
    用(录音笔|麦克风|话筒|外录)(的|录的|)(声音|音频|录音)(替换原声|代替原声|替换掉原声|),
    (原声|声音)(换|替换)成(录音笔|麦克风|话筒|外录)(的|录的|)(声音|音频|录音|)
  video: 录音, 机位, 相机, 录音笔, 外录(音频|的声音|), 麦克风(录音|)
  change: 统一
