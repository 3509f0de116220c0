# What each frame is compared with, besides the subjects. Run `make prompt-vectors` after a change.

# A subject, or what a user looks for, is put into each of these, and the vectors are averaged.
templates: ["{}", "a photo of {}.", "a video frame showing {}."]

# Any exciting moment.
exciting:
  - an exciting moment
  - the most dramatic moment of the video
  - a spectacular action shot
  - something amazing is happening
  - the highlight of the video, caught at just the right moment

# Kinds of event. A frame need be like only one of them.
events:
  - a person jumping high through the air
  - a person doing a stunt or a trick
  - a person falling over
  - a person sliding or diving into water with a big splash
  - an athlete hitting, kicking or throwing a ball
  - a person riding fast
  - a burst of flames
  - an explosion
  - fireworks bursting
  - an aircraft flying past, close and low
  - a vehicle rushing past, close up
  - a crash
  - an animal running or leaping
  - an animal close to the camera
  - people cheering with their arms raised
  - people laughing
  - people hugging or kissing
  - people dancing
  - children playing
  - blowing out the candles on a cake

# Nothing is happening.
dull:
  - nothing is happening
  - an empty scene
  - a boring, ordinary view
  - people standing around and waiting
  - an empty road, field or sky
  - the ground, filmed by accident

# The camera was running by accident.
accidental:
  - the floor, filmed by accident
  - the ground and the photographer's own feet, filmed by accident
  - a ceiling, filmed by accident
  - a finger covering the lens
  - the dark inside of a pocket or a bag
  - a blurry accidental photo of nothing
