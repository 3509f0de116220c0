# English phrases, by meaning. src/request/word explains the meanings, and the folder `jobs` has the rest.
#
# Lists are separated by commas, and "(a|b|)" is a choice that may be empty. Write in lower case, with no apostrophes
# and with spaces for hyphens. A word that could change what is asked for must never be filler: leave it out, or list
# only the longer phrases in which it is harmless.

verbs:
  want: want, wants, wanna, need, needs, id (like|love|prefer), would (like|love|prefer), prefer, looking for, give,
    get, make, making, create, produce, generate, build, do, turn, convert, use, using, take, have, has, having, put,
    put together, whip up, prepare, output, send, show, find, pick, pick out, choose, select, try,
    go (with|for), aim for, aiming for, (make sure|ensure) (that|) (theres|there is|there are|it has|)
  with: with, w/, featuring, set to, along with, together with, complete with, plus, +
  add: add, adding, added, include, includes, including, insert, attach, apply, overlay, (throw|put|mix|add|drop) in,
    (throw|slap|stick) on, throw, slap, stick, lay, play, embed, (turn|switch) on, enable,
    (dont|do not) forget (to|about|), remember
  keep: keep, keeping, kept, left in, left alone, retain, preserve, leave, leave in,
    (remove|delete|cut|drop|cut out|get rid of) (everything|all) (except|except for|but|outside|outside of|other than)
  extract: extract, grab, isolate, pull, pull out, clip out, capture, export, save
  remove: remove, removing, delete, deleting, erase, drop, discard, ditch, lose, omit, exclude, excluding, strip, kill,
    disable, eliminate, cancel, scrap, get rid of, (cut|trim|chop|snip|clip|take|shave|lop|knock) (off|away), chop,
    (cut|trim|chop|snip|take|edit|leave|strip) out, (turn|switch) off, throw (away|out), minus,
    keep (everything|all) (except|except for|but|apart from|other than)
  except: (everything|all) (except|except for|but|apart from|other than), except, except for
  "off": "off, out, away, removed, deleted, dropped, gone, disabled, (can|should|must|has to|needs to) go, unnecessary,
    (is|are) (boring|useless|junk|dull|pointless|bad)"
  not: no, not, dont, do not, never, without, w/o, neither, none, nope, nah, no need (for|to|), no more, isnt, arent,
    (doesnt|does not|shouldnt|should not|wont), skip, skipping, ignore, forget, forget about, avoid,
    (dont|do not) bother (with|)
  instead_of: instead of, rather than
  make: (make|keep|get) (it|this|that|the video|the length|the whole thing), limit, cap, fit, (should|must) be,
    (needs|has) to be, (make sure|ensure|so) (that|) (its|it is|the video is)
  change: change, replace, set, adjust
  shorten: shorten, shortened, reduce, shrink, compress, squeeze, (cut|trim|edit|bring|get) down, pare, boil, whittle
  cut: cut, cutting, snip, slice
  trim: trim, trimming, trimmed
  edit: edit, editing, edited, re edit, recut, process, clip (it|this|that|the video|the)

features:
  subtitles: (auto|automatic|auto generated|closed|) (subtitle|subtitles|caption|captions|subs),
    transcribe (it|this|the video|the speech|the audio|) and (add|burn) (it|that|them) (in|) as (subtitles|captions),
    subtitled, subtitling, captioned, captioning, cc
  music: (background|backing|bg|royalty free|instrumental|) (music|song|tune|tunes|soundtrack|melody), bgm,
    (background|backing|music|musical) (track|bed|score), score, beat, beats
  transitions: (smooth|simple|soft|subtle|gentle|fancy|) (transition|transitions|crossfade|crossfades|dissolve|dissolves),
    cross (fade|fades|dissolve|dissolves), transition effects, fades between
  other_music: (try|) (a different|different|another|some other|other) (background|) (music|song|track|tune|bgm)
  hard_cuts: (hard|straight|plain|direct) (cut|cuts)

moods:
  always:
    upbeat: upbeat, up beat, uptempo, up tempo, happy, happier, cheerful, cheery, lively, livelier, energetic,
      high energy, uplifting, joyful, peppy, bouncy, playful, lighthearted, light hearted, feel good, festive, jolly
    calm: calm, calmer, calming, relaxing, relaxed, chill, chilled, chill out, peaceful, soothing, mellow, gentle,
      gentler, tranquil, serene, laid back, dreamy, easygoing, easy going, meditative
    epic: epic, dramatic, heroic, triumphant, majestic, grand, powerful, inspiring, inspirational, motivational
    sad: sad, sadder, melancholy, melancholic, somber, sombre, sorrowful, mournful, wistful, bittersweet, sentimental,
      nostalgic, emotional
    dark: dark, tense, suspenseful, suspense, ominous, eerie, creepy, scary, spooky, mysterious, sinister, menacing
  of_music:
    upbeat: fast, sunny, positive, pumped up, hype
    calm: slow, soft, light, quiet, ambient, cozy, cosy, easy, romantic, subtle
    epic: intense
    sad: touching, moving
    dark: darker, moody, gloomy, horror
  praise:
    upbeat: fun, punchy, snappy, catchy, exciting, dynamic, fast paced, vibrant

words:
  highlight: (travel|trip|holiday|vacation|wedding) (highlight|highlights|recap),
    (highlight|highlights|hilight|hilights|hightlight|hightlights) (reel|video|clip|cut|edit|version|montage|compilation|),
    (best|top|key|good|great|greatest|coolest|strongest|highlight|standout|main) (moment|moments|part|parts|bit|bits|scenes|shots|clips|stuff|segments|sections),
    (most|) (interesting|exciting|important|memorable|engaging) (moments|part|parts|bits|scenes), best of,
    greatest hits, (montage|compilation|reel) of the (highlights|best moments|best parts|best bits),
    (teaser|trailer|recap|summary) (video|clip|), sizzle (reel|), gist, (the|) essence, essentials, rundown, overview,
    supercut, digest, summarize, summarise, sum (it|this|) up, condense, condensed, distill,
    (short|shorter|shortened|condensed) (version|cut|edit), a short (video|clip), a vlog (out of|from)
  join: join, joined, joining, merge, merged, merging, combine, combined, concatenate, concat, stitch, stitched, splice,
    glue, together, back to back, end to end, one after (another|the other), into (one|a single) (video|file|clip),
    (one|a single) (video|file|clip) (out of|from) (these|them|all|both|the clips)
  best: best, most (interesting|exciting|important)
  short: short, (not|nothing) too long, (much|way|slightly|even|) shorter, brief, down, (way|much|a bit|) too long
  longer: (much|way|slightly|even|) longer, lengthen, extend, (way|much|a bit|) too short
  part: part, parts, section, sections, segment, segments, portion, bit, piece, range, chunk, stretch, excerpt, snippet
  rest: the rest, everything else, anything else, the remainder
  video: (original|source|raw|) (video|vid|vlog|clip|footage|film|movie|recording|file), original, version, result,
    final (video|result|version), the final cut, (this|my|the) short (video|clip), talk, interview, lecture, stream, episode,
    podcast, webinar, livestream, screen recording,
    (travel|trip|holiday|vacation|wedding|birthday|family|home|gameplay|gaming|cooking|daily|long) (video|vlog|footage)
  videos: videos, vids, vlogs, clips, files, recordings, scenes, shots

  stop: but, then, and then, after that, afterwards, finally, lastly, while, though, however
  and: and, as well as, n
  or: or, nor
  a: a, an, a single
  this: the, that, all, every, both, (these|those) (two|three|four), (this|that) one
  has: (this|it|which) is, its,
    (video|vlog|clip|footage|recording|source|original) (is|runs)
  with_this: with this
  too: too
  only: only, just
  "on": "on, yes"
  out_of: out of, off of
  into: into, down to, down into, as
  to: to, up to, through, thru
  until: until, till, til, up until, (end|ends|ending|stop|stops|stopping|finish) (it|the video|) (at|after)
  from: from, (start|starts|starting|begin|begins|beginning) (it|the video|) (at|from)
  at: at
  between: between, in between
  first: first, opening, initial
  last: last, final, closing
  both_ends: first and (the|) last, (both|each) (end|ends|side|sides), (start|beginning) and (the|) end
  start: start, beginning, front
  end: end, ending, finish
  after: after, past, beyond
  before: before, prior to
  onwards: onward, onwards
  mark: mark
  steps: step, steps, changes, edits, requests, actions
  half: and a half

  at_most: or (less|under|shorter), under, within, below, max, maximum, at most, tops, (no|not|nothing) (more|longer) than,
    (not|dont|do not|without) (exceed|exceeding|go over|going over), (less|shorter) than, not over

  dismiss: never mind, nevermind, nvm, go ahead, go on, carry on, continue, proceed, leave it be,
    (it|) (doesnt|does not) matter, (do|just do) the rest, whatever, anyway, (thats|that is) (ok|okay|fine)

  filler: hey, hi, hello, hiya, yo, (hey|hi|hello) there, good (morning|afternoon|evening), clipwright, ok, okay,
    alright, oh, well, so, now, actually, wait, sorry, yeah, sure, no (wait|actually|just), please, pls, plz,
    kindly, thanks, thank you, thx, ty, cheers, (thanks|thank you) (so much|very much|a lot|a ton|in advance),
    many thanks, (much|) appreciated, appreciate, lol, (can|could|would|will) (you|u|we|i), (do|would) you mind,
    (do|) you think you could, if (you can|you could|possible|you dont mind|thats ok), is it possible,
    (i was|im) wondering if, how about, what about, why not, why dont (you|we), lets, let us, help, i, im, id, ill, me,
    we, us, you, u, it, them, of, for, in, onto, is, are, be, can, could, would, should, will, thats, which, also,
    as well, again, instead, either, simply, really, very, quite, pretty, super, more, maybe, perhaps, probably,
    ideally, basically, definitely, quickly, quick, real quick, asap, automatically, some, any, something, anything,
    everything, a (bit|little|touch) (of|), kind of, sort of, little, like, whole, entire, full (video|vlog|clip|thing),
    thing, attached, uploaded, here, new, nice, good, great, cool, awesome, amazing, lovely, beautiful, perfect, fine,
    neat, tight, slick, polished, engaging, shareable, simple, plain, normal, regular, suitable, fitting, matching,
    appropriate, sweet, enough, needed, necessary, required, wanted, about, around, roughly, approximately, approx,
    exactly, nearly, almost, ish, or so,
    (is|are) a must, today, yesterday, (last|this) (week|weekend), (that|which) (feels|sounds), feels, sounds,
    (a|) first draft, a rough draft, to go with it, to match, (dont|do not) (change|touch) (anything else|the rest),
    nothing (else|more|fancy), for (a|my) (presentation|class|website), total, in total,
    overall, long, length, duration, runtime, target, lasting, lasts, worth, mood, vibe, vibes, feel, feeling, tone,
    style, sounding, in the background, underneath, behind (it|this), over (it|this|the video), on top of (it|that),
    throughout, all the way, at all, in order, (as|the way) (it|) is, unchanged, intact, alone, audible,
    that says it all, (that|) (i|we) (can|could) (post|share|upload|send), (to|and) (post|share|upload),
    ready to (post|share), online, (for|on) (my|) (social|socials|social media),
    (to|and|i can) share (it|) with (my|) (friends|family|followers), (for|to) (my|) (friends|family|followers),
    a new one, (thats|that is) (all|it), with (it|that), (to|into) it,
    (that|it) (would|will) be (great|nice|awesome|perfect|good)

  # Each of these would otherwise be read, wrongly, from its parts.
  unknown: (music|song) (is|sounds) too (slow|fast), turn (this|that) down, tone (it|this|that) down, (music|bgm) only, only (the|) (music|bgm), (make|turn) (it|this) dark,
    highlight (the|) (subtitles|captions), (new|more|full) (music|song), full length, not (in|for|on|at),
    (dont|do not) like, (of|only|just) (me|us), 4:3, 3:4, 21:9, 🚫, ❌, ⛔, 🔇, sound (effect|effects), out of sync, (is|its|it is|video is) (silent|muted),
    make (the video|the file) (smaller|bigger|larger),
    too (fast|warm|bright|cold),
    (white|yellow|orange|red|pink|purple|blue|green) (outline|stroke|box|background)

units:
  1: s, sec, secs, second, seconds
  60: m, min, mins, minute, minutes
  3600: h, hr, hrs, hour, hours

minutes:
  (a|) quarter (of a|) minute: 0.25
  half (a|) (minute|min): 0.5
  a (minute|min), minute long: 1
  (a|) (minute|min) and a half: 1.5
  a couple (of|) minutes: 2
  half (an|) hour: 30
  an hour, hour long: 60

numbers:
  zero: 0
  one: 1
  one point five: 1.5
  two: 2
  three: 3
  four: 4
  five: 5
  six: 6
  seven: 7
  eight: 8
  nine: 9
  ten: 10
  eleven: 11
  twelve: 12
  thirteen: 13
  fourteen: 14
  fifteen: 15
  sixteen: 16
  seventeen: 17
  eighteen: 18
  nineteen: 19
  twenty: 20
  thirty: 30
  forty, fourty: 40
  fifty: 50
  sixty: 60
  seventy: 70
  eighty: 80
  ninety: 90
  (a|one) hundred (and|): 100
