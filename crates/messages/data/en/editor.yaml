# The editor's replies, questions and errors.

unparsed.not_understood: I don't know how to do “{clause}”.
unparsed.contradiction: “{clause}” conflicts with another part of the request.
unparsed.bad_time: I can't make sense of the time in “{clause}”.
unparsed.keep_or_remove: Should “{clause}” keep that part, or remove it?
unparsed.needs_shape: I can't do “{clause}” to the footage itself, which keeps any bars that it has. I can choose what fills a frame of a new shape, as in “vertical, with no bars” or “vertical, with a blurred background”.
unparsed.torn: "I am not sure what “{clause}” asks for. It may mean:"
unparsed.impossible: I cannot {job}, which “{clause}” asks for.
unparsed.nearest: "The nearest that I can do:"
unparsed.choice: "  {number}. {wording}"
unparsed.by_rules_alone: "(Only plain wordings are understood for now: {why})"
ask.choose: Answer with a number or in other words, or with “skip” to do the rest without it.
read.as: I read {clause} as “{wording}”.
read.recalled: I read {clause} as “{wording}”, as you told me before.
read.remarks: "I took this as a remark, and did nothing for it: {remarks}."
slot.both: "{first} and {second}"
slot.seconds: "{seconds} seconds"
slot.factor: "{factor}x speed"
slot.clip: clip {place}
slot.last_clip: the last clip
slot.sentence: sentence {place}
slot.last_sentence: the last sentence
slot.from_the_end: "{item} from the end"
slot.first: the first {seconds} seconds
slot.last: the last {seconds} seconds
slot.range: "{start} to {end}"
slot.onwards: "{start} to the end"
slot.until_last: "{start} to the last {seconds} seconds"
answer.cut: The cut lasts {seconds} s, in {clips} clip(s) at {width}×{height}, {subtitles} and {music}. It is made from {footage} s of footage ({files}).
answer.no_cut: Nothing has been cut yet.
answer.subtitles: with subtitles
answer.no_subtitles: with no subtitles
answer.music: with music
answer.no_music: with no music
answer.abilities: >-
  I cut highlights, shorts and montages. I trim by time, by words, by topic or by what is seen, and remove pauses and filler words.
  I add subtitles, music, titles, a watermark, fades and colour looks, change the speed and the shape, and mend the sound.
  I export for a platform or for another editor. Say what you want in your own words, and “undo” takes any change back.
answer.privacy: >-
  I edit on the machine that I run on, with no account, key or fee, and need the internet only to download models once. Nothing of yours
  is sent elsewhere unless a hosted model or server has been named. The music that I compose is made for your video, and is yours to use.
quote.no_sentence: There is no sentence {place}; the cut has {count}.
ask.reword: Could you put it another way, or answer “skip” to go on without it? I can cut highlights, shorts and montages, trim by time or by words, tighten, reframe, mend the sound, and add subtitles, music and effects.
ask.what: >-
  What would you like done? For example: “a 30-second highlight with subtitles and upbeat music”,
  “keep 00:03 to 00:09” or “add subtitles”.

done: "Done: {seconds} s of video, from {footage} of footage."
model.unused: The model could not be used ({why}), so I followed the built-in rules.
model.no_ranking: The model could not rank the moments ({why}), so the built-in rules chose them.
joined: Used {count} files in the order {names}.
preference.applied: "Applied your preference: “{text}”."
preference.in_part: "Applied a part of your preference: “{text}”."
preference.unread: "Not applied, since the built-in rules cannot follow it: “{text}”."
preference.passed_on: "The model was told your preference: “{text}”."

trimmed: Kept {parts}.
trimmed.clamped: The footage ends at {end}, before a time that you named.
short: There is only {seconds} s of usable footage, so the cut is shorter than the {wanted} s that you asked for.
short.of_the_cut: Without what was cut away, there is only {seconds} s to choose from. Name the file again to choose {wanted} s afresh.
moments: "Moments kept, and why:"
left_out: "Left out: {parts}."

reason.hook: a strong opening
reason.payoff: a strong ending
reason.favoured: ranked high by the model
reason.event: something happens, and all of it is kept
reason.whole_thought: a whole thought
reason.spoken_passage: a passage of speech, cut at pauses
reason.main_topic: on the main topic
reason.feeling: said with feeling
reason.reaction: with the reaction that follows
reason.exciting_sound: the sound is at its liveliest
reason.motion: plenty of movement
reason.clear_picture: a sharp, well-lit picture
reason.variety: shows a part of the footage that nothing else does
reason.all_there_is: kept whole, since the footage is so short
reason.photo: a photo
reason.voice: with a voice, as far as the sound tells
reason.best_available: the picture is flawed, but there was nothing better

flaw.damaged: damaged
flaw.black: black
flaw.out_of_focus: out of focus
flaw.shaken: shaky
flaw.frozen: nothing moves

mood.upbeat: upbeat
mood.calm: calm
mood.epic: epic
mood.sad: sad
mood.dark: dark

subtitles.no_speech: "Subtitles: none, because nobody speaks in this footage."
music.composed: >-
  Music: you gave none, so I composed a royalty-free {mood} bed ({bpm} BPM) that dips under any speech and ends with the
  picture.
music.given: "Music: {name} ({bpm} BPM), dipping under any speech."
music.chosen: "Music: {name} ({bpm} BPM), the best {mood} match among {count} tracks, dipping under any speech."
music.no_other: It is the only track that you gave; name another, or a folder of them.
music.skipped: "Skipped in the music folder: {parts}."
transitions: "Transitions: a dissolve at {count} of the joins."
transitions.no_join: "Transitions: none, because there is no join that could take one."
checked: "Checked in the finished file: length, picture, sync and levels ({loudness} LUFS, peak {peak} dBTP)."
checked.silent: "Checked in the finished file: length and picture. It has no sound."
files: "Files:"

quote: “{words}”
remark: "{subject} ({remark})"
limit.speed: "{asked}x is past the limit; ask for a speed from {least}x to {most}x"
limit.montage: a montage can last {limit} at most, not {asked}; ask for a shorter one
limit.shortest: a cut must last at least {limit}, not {asked}; ask for a longer one
limit.shorts: one request makes 1 to {most} shorts, not {asked}; ask for another number
limit.short: a short lasts from {least} to {most}, not {asked}; ask for another length
limit.text: a title or watermark has at most {most} characters; shorten it
limit.effects: one request takes at most {most} titles and {most} changes of speed; ask for fewer
duration.hours: "{count} h"
duration.minutes: "{count} min"
duration.seconds: "{count} s"
spoken.named: "Spoken language: {language}, as you said."
spoken.detected: "Spoken language: detected for each sentence."
ask.translator: What is said is in another language, and translating it needs a model. Resume with --model, or answer “skip” for subtitles in the language spoken.

done.sound: "Done: {seconds} s of sound, from a recording of {footage}."
done.shorts: "Done: {count} videos of up to {seconds} s."
done.changed: "Done: it now lasts {seconds} s."
done.unrendered: "Done: a cut of {seconds} s from {footage} of footage, with no video rendered."
joined.many: Used {count} files.
joined.one: Used 1 of the {given} files, {names}.
joined.some: Used {count} of the {given} files, in the order {names}.
joined.some.many: Used {count} of the {given} files.
damaged: "The footage is damaged at {parts}. The result freezes, smears or falls silent there. Copy the file again, or cut that part."
damaged.more: and in {count} more place(s)
undecodable_sound: This FFmpeg cannot decode the sound of {parts}, so it is left out. Save it again with AAC sound.
alternative_tracks: "Left out of {name}, as a dub or commentary: sound track {numbers}. To hear it instead, ask to “use audio track {first}”."
rtmd_timecode: For DaVinci Resolve, import the .otio file. The FCPXML counts {parts} from zero, as Final Cut Pro needs for Sony's files.
skipped: "Skipped: {parts}."
subtitle_track: The subtitle track of {parts} is left out. To keep it, save it as an SRT file and name that too.
skip.stray: not footage
skip.hidden: hidden
skip.leads_outside: a link out of the folder
skip.unreadable: damaged or cut short
skip.name_not_utf8: its name is not UTF-8; rename it
skip.heic: this FFmpeg cannot read it; save it as JPEG
skip.too_large: over the limits
skip.sound: no picture
skip.duplicate: a copy of another
skip.live_photo: the moving half of a Live Photo
skip.our_output: an earlier result
aligned: "Lined up {name} with {with}: it starts at {offset} s. It is in the timeline, switched off."
aligned.heard: "Lined up {name} with {with}: it starts at {offset} s, and its sound is used."
aligned.unmatched: "Recorded at another time, and so kept apart: {parts}."
aligned.left_out: "Recorded while the main camera was off, and left out: {parts}."
lost: "In the timeline, but not in this render: {parts}."
loss.effect: the effect “{name}”
loss.transition: the transition “{name}”
loss.transition_style: the style of the transition “{name}”, which became a dissolve
loss.clip: the clip “{name}”, which has no media file
loss.layer: any blending of the track “{name}”, which covers those under it
loss.sound_track: the sound track “{name}”
loss.marker: the marker “{name}”

montage: "Montage: {count} clips, cut on the beat."
montage.no_beat: "Montage: {count} clips, evenly paced, since there is no steady beat to cut on."
arranged: "The clips are now:"
arranged.shortened: "Shorter than the clip that it replaced: {parts}."
shorts: "The shorts, and why:"
shorts.fewer: The footage holds only {count} of the {wanted} shorts that you asked for.

removed: "Removed in {count} place(s), {seconds} s in all:"
removed.hint: To put one back, follow up with “restore {number}”.
removed.before_choosing: Before choosing, I cut {seconds} s from the footage in {count} place(s).
removal.silence: dead air
removal.filler: filler
removal.retake: repeated take
removal.seen: for what it shows
removal.words: as you asked
not_found: "Looked for, and found none: {parts}."
left_whole: "Left whole: {parts}."
lack.no_sound: it has no sound
lack.silent: it is silent throughout
lack.no_speech: nobody speaks
restored: "Put back:"
restored.none: Nothing had been removed, so there was nothing to put back.
transcript: "Transcript: {count} line(s). Delete lines or words in any text editor, then ask me to “apply the transcript” and name the file."
transcript.no_speech: "Transcript: none, because nobody speaks in this footage."
transcript.reordered: The sentences follow the transcript's new order.
transcript.unchanged: Nothing was deleted from the transcript, so nothing was cut.
ignored.added: "Line {line} is never said, so it changes nothing: {quote}"
ignored.reworded: "Line {line} has words that are not said there, so its speech stays whole: {quote}"
ignored.already_cut: "Line {line} had already been cut: {quote}"
ignored.repeated: "Line {line} stands twice, so no line was moved: {quote}"
ignored.unmovable: "Line {line} cannot be moved in this cut: {quote}"

reframed: "Frame: {width}×{height}, {how}."
reframed.plain: "Frame: {width}×{height}."
fit.blur: whole, over a blurred background
fit.bars: whole, between black bars
followed.face: following the face for {seconds} s
followed.speaker: following the speaker for {seconds} s
followed.both: showing all the faces for {seconds} s
followed.subject: following the subject for {seconds} s
followed.motion: following the motion for {seconds} s
followed.centre: on the centre for {seconds} s
followed.whole: showing the whole picture for {seconds} s
effects: "Effects: {parts}."
effects.no_picture: "The result has no picture, so these do not show: {parts}."
effect.speed: "{factor}× speed"
effect.speed.part: "{factor}× speed in the part that you named"
effect.fade_in: a {seconds} s fade in
effect.fade_out: a {seconds} s fade out
effect.lut: the LUT {name}
effect.title: the title {quote} at {time}
effect.watermark: the watermark {mark}
look.natural: natural colours
look.warm: a warm look
look.cool: a cool look
look.vivid: vivid colours
look.bright: a brighter picture
look.cinematic: a cinematic look
look.vintage: a vintage look
look.black_and_white: black and white
sound: "Sound: {parts}."
sound.none: "Sound: the footage has none to work on."
sound.level: voices levelled
sound.denoise: noise reduced
sound.mute: the footage's own is off
sound.tracks: from track {numbers}
subtitles.burned: "Subtitles: {count}, burned in and saved as a file."
subtitles.track: "Subtitles: {count}, as a track that players can turn off, and saved as a file."
subtitles.file: "Subtitles: {count}, saved as a file."
subtitles.none_in_cut: "Subtitles: none, because no cue of the file falls in this cut."
subtitles.imported: They come from {parts}.
subtitles.corrected: "Corrected by the glossary: {parts}."
subtitles.no_corrections: The glossary found nothing to correct.
subtitles.translated: The model translated {count} sentence(s).
subtitles.untranslated: They are in the language spoken, since there was no model to translate them.

preset.youtube: Encoded for YouTube.
preset.douyin: Encoded for Douyin and TikTok.
preset.bilibili: Encoded for Bilibili.
preset.podcast: Mastered as a podcast.
preset.audio: Only the sound was exported.
preset.gif: A GIF has no sound.
preset.preview: This is a small, quick preview. Follow up with “export it” for full quality.
uncarried: "Other editors do not get these from the timeline: {parts}."
uncarried.subtitles: the subtitles (import their file)
uncarried.framing: the reframing
uncarried.fades: the fades
uncarried.colour: the colour look
uncarried.titles: the titles
uncarried.watermark: the watermark
uncarried.mix: the sound's levels and treatment
checked.sound: "Checked in the finished file: length and levels ({loudness} LUFS, peak {peak} dBTP)."
unused.no_room: no room
unused.flawed: damaged, black, blurred or shaky throughout
unused.too_short: shorter than a beat
unused.near_duplicate: nearly the same as a better one
unused.accidental: filmed by accident
unused.no_picture: no picture
effects.no_watermark: No watermark is added. One that is part of the footage cannot be removed.

# Lines of a reply.
moment: "{number}. {place}  {what}"
moment.said: "   {quote}"
match: "{place} {quote}"
removed.line: "{number}. {place}  {kind} {words}"
clips.counted: The cut now has {count} clips.
included: Included {parts}.
sources.added: Added {parts}.
sources.added.many: Added {count} files.
sources.removed: Removed {parts}.
title.hidden: The title {quote} does not show, since its footage is not in the cut.
undone: Undid the last change.
undone.several: Undid the last {count} changes.
redone: Brought back what was undone.

# Progress.
stage.waiting: Waiting for other work
stage.finding_topic: Looking for the topic

# Errors.
align.no_match: no two of the files have the same sound in them, so they cannot be aligned; give recordings that were made at the same time, each with sound
align.stray_sound: "{path} has no picture and was not recorded with the video; ask for music to use it as that, or to join the files"
arrange.no_footage: all of the footage is in use already; name a file to put there
asset.missing: "{path} is no longer there; put it back, or go without it: “no music”, “no watermark” or “no LUT”"
asset.changed: "{path} has changed since it was added; add it again"
cue.lacks_a_line: this subtitle is in two languages; give one line for each
cue.length: a subtitle needs a word, and at most {most} characters
cue.none_there: no subtitle is up at {at} s; name a time at which one is
export.failed_check: the render failed its check ({faults}); it is kept as {kept}
export.premiere_rate: Premiere XML cannot hold {rate} frames a second; ask for FCPXML or OTIO
export.user_only: only the user can set output_path and overwrite
file.ambiguous: several files are named {name}; give its folder too
file.cannot_open: "{path} cannot be opened ({why}); check the name and the folder"
file.is_folder: "{path} is a folder; name a file"
file.missing: "{path} does not exist; check the name and the folder"
file.not_a_file: it is not a file; name one
file.not_given: "{path} is not among the files that were given"
file.refused: "{path} {why}"
file.unusable: "{path} cannot be used: {why}"
frame.moved: "{name} is no longer where it was; put it back"
frame.no_source: there is no source {source}; the timeline has {count}, from 0
frame.outside: "{name} has no frame at {at} s; name a time from 0 to {length}"
glossary.bad_term: the glossary's {spelling} is not a name or term; correct it
input.montage_and_shorts: a montage and shorts cannot be made at once; ask for one
input.no_footage: there is no video to edit; name one after the request
input.no_transcript: there is no transcript to apply; name the edited text file after the request
input.no_watermark: the watermark needs a text or an image; quote the text, or name the image after the footage
input.not_otio: "{name} cannot be read: of timelines only OTIO can; export it as .otio"
input.nothing_removed: nothing has been removed yet; ask in the session that removed it (--continue), and name no footage
input.nothing_to_add: there is no file to add; name it after the request
input.several: an edit takes one {kind}; name {one} or {other}
input.unwanted_music: music was given, but the request asks for none; leave out one or the other
input_kind.glossary: glossary
input_kind.lut: LUT
input_kind.timeline: timeline
input_kind.transcript: transcript
language.unheard: speech in `{name}` cannot be transcribed; give a code such as en, zh or de, or {auto}
language.unknown: "`{name}` is no language code; give one such as en, zh or ja"
length.no_more: it lasts {now} s, and there is no more footage before or after it; add a file, or include a part by its times
length.too_short: it lasts {now} s, and less than a second would be left; take off less
lut.missing: no LUT was given; name its .cube file after the footage
montage.no_picture: nothing here has a picture that lasts a beat; name longer videos, or photos
music.too_short: "{name} has less than a second of sound to play; choose other music"
output.exists: "{path} already exists; choose another output name"
output.exists.overwrite: "{path} already exists; choose another output name, or pass --overwrite"
output.is_folder: "{path} is a folder; choose another output name"
output.is_source: "{path} is a source, and a source is never replaced; choose another output name"
output.not_a_folder: "{path} is not a folder; choose another output name"
output.nowhere: the request does not say where its output goes
output.unknown_kind: cannot write {path}; end its name in one of .{known}, or in / for a folder
quote.empty: quote the words to keep or remove; each quote needs at least one
quote.limit: the limit is {most} quotes of {characters} characters; export the transcript and edit that
quote.no_speech: nobody says “{quote}”, or anything else, on the timeline; cut it by times
quote.unsaid: nobody says “{quote}”; the nearest is “{nearest}” at {at} s; quote the words as they were heard
redo.nothing: there is nothing to redo; only what was just undone can come back
request.is_file: "{text} is a file; put the request first, and the files after it"
request.too_long: the request is over {most} characters; shorten it
restore.nothing_left: there is no removal {number}, or it is already back; nothing is left to restore
restore.unknown: there is no removal {number}, or it is already back; name one of the {count} that are left, of which the last is {last}
revision.unknown: there is no timeline at revision {revision}; the latest is {latest}
sentence.none_there: nothing is being said at {at} s; list_sentences gives the times
shorts.crossed_bounds: shortest ({shortest} s) is over longest ({longest} s); swap them
shorts.none_fits: no run of whole sentences lasts from {shortest} s to {longest} s; allow a wider range of lengths
sound.track_zero: there is no track 0; tracks are counted from 1
source.changed: "{path} has changed since it was put on the timeline; start a new edit, or ask to “remove {name}”"
source.in_the_cut: "{name} is in the cut already; move it by its number, as in “move clip 2 to the end”, or attach it again to show it twice"
source.missing: "{path} is no longer there; put it back, or ask to “remove {name}”"
source.none: name at least one video
source.unknown: "{name} is not on the timeline; name one of its files"
speed.not_in_cut: "{start} s to {end} s is not in the cut, so its speed cannot change"
speed.too_long: at that speed it would last over {hours} hours; slow down less of it
subtitles.misfit: "{file} does not fit {footage}: it starts at {start} s and the footage lasts {length} s; give the subtitles of this footage, timed from its start"
subtitles.off: the timeline has no subtitles; call generate_subtitles first
subtitles.only_excerpt: the timeline's file has only the subtitles of its first cut; name {name} too, for the rest
subtitles.two_files: "{one} and {other} both go with {footage}; give one of them"
subtitles.unpaired: it is not clear which footage {name} goes with ({files} subtitle file(s) for {videos} recording(s)); name each like its footage, as talk.srt for talk.mp4
target.not_in_cut: that part is not in the cut; include it first
timeline.media_missing: uses files that were not found ({names}); put them beside it, or name them or their folder too
timeline.none: the session has no timeline yet; give video_path
timeline.too_long: it would last over {hours} hours; add less
title.length: a title or watermark has 1 to {most} characters; change its text
topic.limit: name 1 to {most} topics to keep or remove, each in up to {characters} characters
topic.no_speech: nothing is said on the timeline, so no topic can be found; cut it by times
topic.unsaid: nobody talks about “{topic}”; the nearest is “{nearest}” at {at} s; use other words, or quote them
transcript.no_match: does not match what is said in this footage; export a new transcript
transcript.other_footage: is the transcript of other footage ({name}); apply it to that, or export a new one
translation.count: "{given} translation(s) for {wanted} sentence(s); give one for each in generate_subtitles' to_translate"
translation.length: translation {number} needs 1 to {most} characters
undo.nothing: there is nothing to undo
undo.too_many: only {count} change(s) can be undone
watermark.both: a watermark is a text or an image; give only one
watermark.missing: the watermark needs a text or an image; give one
volume: "Volume: {subject} at {percent}% ({decibels} dB)."
volume.silent: "Volume: {subject} silent."
volume.of_music: the music is
volume.of_footage: the footage's own sound is
volume.of_clip: clip {clip} is
volume.of_part: that part is
volume.no_amount: give the volume in decibels or in percent, or a direction
volume.no_music: there is no music to turn up or down; ask for some first
volume.music_in_part: the music has one volume throughout; it dips under speech by itself
volume.muted: the footage's own sound is off; ask to “bring the sound back” first
volume.of_all: the sound is
effects.no_titles: Took off the titles.
undo.new_footage: new footage starts a new edit, so there is nothing to undo or redo; leave the files out
undone.redo_hint: Say “redo” to bring it back.

# Sight.
sight.subject: the {name}
sight.separator: ", "
sight.kept_one: "I kept one moment: {subjects}."
sight.kept_each: "I kept {count} moments: {subjects}."
sight.kept_among: I kept {count} moments, among them {subjects}.
sight.blind: I chose blind, by motion and sound alone ({why}).
sight.kept: "Kept only the shots of {subject}: {parts}."
sight.removed: "Left out the shots of {subject}: {parts}."
sight.moved.first: It starts with {subject}.
sight.moved.last: It ends on {subject}.
sight.one_shot: the cut has only one shot of {subject}, which cannot be at both ends
sight.absent: nothing in the footage shows “{subject}”; use other words, or name the part by its times
sight.limit: name 1 to {most} things to look for, each in up to {characters} characters
theme: I preferred the shots of {theme}.
theme.absent: I saw nothing of {theme}, so that did not steer the choice.
ask.absent: I could not find {subject} in the footage.
ask.absent_from_cut: The footage has {subject}, but the cut has none of it.
ask.absent.shows: The footage shows {subjects}.
ask.absent.next: Nothing has been changed. What should I look for in its place? Or answer “skip” to go on without it.
about.shows: It lasts {length}, and shows {subjects}.
about.unsure: It lasts {length}. I cannot name anything that it shows.
about.blind: It lasts {length}. I could not look at it ({why}).
about.silent: Nobody speaks.
about.says: "Nearest to its main topic:"
look.outside: there is no frame at {at} s; name a time from 0 to {length}
