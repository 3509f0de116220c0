# Errors in reading subtitles, transcripts and timeline files.
timeline.empty: not one frame would be left; keep more of the footage
time.outside: nothing lies from {start} s to {end} s of {length} s of footage; name times within it
clip.unknown: "there is no clip {number}: the timeline has {count}; name one from 1 to {count}"
clip.dropped: clip {number} is both dropped and changed; ask for one or the other
clip.repeated: clip {number} is in the order twice; name each clip once
clip.none_left: no clip would be left; keep at least one
clip.emptied: nothing would be left of clip {number}; move its edge less, or drop it
clip.unmoved: "clip {number} cannot move that way: its footage ends there, or the step is less than a frame"
log.later_release: a later release edited this session's timeline; upgrade to go on with it
log.unreadable: operation {number} of this session's timeline cannot be read ({why}); name the footage again to start afresh

# These go on from the name of a timeline file.
otio.not_json: is not an OpenTimelineIO file ({why})
otio.not_one_timeline: does not hold exactly one timeline; export the timeline alone
otio.no_media: has no clip with a media file; link its media and export it again
otio.too_long: is over the limit of {hours} hours or {clips} clips; split it
otio.beyond_file: uses {start} s to {end} s of {name}, which that file does not have
otio.implausible_format: has a size or rate that no video has; export it again
otio.no_frame: has no clip that lasts a frame
otio.later_release: was written by a later release; upgrade to open it
otio.damaged_metadata: has damaged settings ({why}); export it again, or delete `clipwright` from its metadata

# These say why a subtitle file or a glossary cannot be used.
cues.none: it has no subtitles in it; give an SRT, VTT or ASS file
cues.too_many: it has over {limit} cues; split it with the footage
cues.too_long: the cue at {at} s has over {limit} characters; divide it
cues.bad_times: line {line} (`{text}`) needs a start time and a later end time; correct it
glossary.none: it has no terms in it; put one on each line
glossary.too_many: it has over {limit} terms; keep those that the footage needs
glossary.bad_line: line {line} is neither a term of up to {limit} characters nor `wrong = right`

# These go on from the name of an edited transcript.
transcript.rich_text: was saved as rich text; save it as plain text
transcript.no_lines: has no line that starts with its time; export a transcript, and leave at least one of its lines

# These say why a stored timeline cannot be read.
stored.no_clip: it has no clip
stored.no_such_footage: it names footage that the timeline does not have
stored.no_such_item: it keeps what was not there
stored.no_such_sequence: it changes a sequence that is not there
stored.no_such_source: it changes a source that is not there
stored.bad_rate: it has a frame rate that no video has
stored.bad_times: its words and their times do not match
stored.later_revision: it leads to a later revision
stored.earlier_release: an earlier release added it to a later one's timeline
