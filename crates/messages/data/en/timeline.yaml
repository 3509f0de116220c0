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
