"""Builds raw takes with long dull stretches and one known event each, and a test set that asks for their highlights.

A take is a panorama of three views, filmed by a simulated camera. The middle one is a dull stretch of real footage,
played to and fro. The left one is as dull but prettier or busier, and the camera may glance at it. The event is real
footage, or a figure cut from a photo, or drawn fire. Its times are model-labelled from contact sheets.
"""

import json
import math
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageFilter

WIDTH, HEIGHT, RATE = 640, 360, 25
SWING_SECONDS, GLANCE_SECONDS = 0.7, 7.0
HIGHLIGHT_SHARE = 0.15

# A file of the corpus, and the seconds of it that are used.
Stretch = tuple[str, float, float]
WHEAT, SUNSET = ("seen/clips/wheat-field.mp4", 0, 4.8), ("seen/clips/sunset-sea-waves.mp4", 0, 4.8)
STREAM, COAST = ("seen/clips/stream-and-rocks.mp4", 0, 3), ("seen/clips/drone-coast-cliffs.mp4", 0, 8)
PATH, HILLS = ("seen/clips/walking-view-pavement.mp4", 0, 8), ("seen/clips/selfie-windy-hilltop.mp4", 12.4, 13.6)
ASPHALT, BOTTLES = ("seen/clips/cars-from-above.mp4", 0, 4), ("seen/clips/water-bottles.mp4", 0, 4.5)
ROOM, HIGHWAY = ("footage/indoor-people-one-by-one.mp4", 0, 5), ("footage/outdoor-dashcam-highway.mp4", 0, 4.8)
HALL, FLOWER = ("seen/clips/audience-in-profile.mp4", 0, 6), ("seen/clips/red-flower-opening.mp4", 4, 4.9)
BATTER, GYM = ("seen/clips/baseball-night-game.mp4", 0, 0.4), ("seen/clips/basketball-gym.mp4", 0, 2)
PARK, BEE = ("seen/clips/walk-across-park-backlit.mp4", 0, 0.8), ("seen/clips/bee-on-thistle.mp4", 3.4, 3.9)
# A photo's number, and the COCO class of what is cut from it.
JET, SKATER, RIDER, BOARDER = (208901, "airplane"), (349860, "person"), (214753, "horse"), (343937, "person")


@dataclass(frozen=True)
class Take:
    name: str
    scene: Stretch
    at: float
    length: float
    # The event is the scene's own footage from this second on, or footage on the right that the camera swings to, or a
    # figure that crosses at this share of the picture's height, or fire.
    goes_on: float | None = None
    swings_to: Stretch | None = None
    figure: tuple[tuple[int, str], float] | None = None
    fire: str | None = None
    seconds: float = 60
    # How far the hand-held camera sways, in pixels.
    sway: float = 0
    light: float = 1
    glance: tuple[Stretch, float] | None = None
    # `room`, `rain`, `roar` at the event, `cheer`, `applause` or `wow` after it, and `chatter` far from it.
    sound: tuple[str, ...] = ()
    # FFmpeg's filters for the finished picture.
    finish: str = "null"


LARGE, SLOW = "scale=1920:1080", "fps=2"
JUGGLER, DOG = ("seen/clips/football-juggling.mp4", 1, 8), ("seen/clips/woman-plays-with-dog.mp4", 0, 7)
RUNNERS, BLAST = ("seen/clips/marathon-city-street.mkv", 0, 5), ("footage/edited-tears-of-steel-battle.webm", 25, 31)
TAKES = {
    "tune": [
        Take("car", ASPHALT, 41, 3.6, goes_on=4.6, glance=(SUNSET, 12)),
        Take("catch", BATTER, 17, 4.6, goes_on=0.4, sway=4, sound=("room", "cheer")),
        Take("jump-down", PARK, 36, 5.5, goes_on=2.0, glance=(FLOWER, 9), sound=("room", "chatter")),
        Take("juggler", WHEAT, 22, 5, swings_to=JUGGLER, sway=7, glance=(SUNSET, 44), sound=("rain",)),
        Take("runners", PATH, 45, 4, swings_to=RUNNERS, sway=5, glance=(STREAM, 15), finish=SLOW),
        Take("jet-fast", COAST, 33, 1.2, figure=(JET, 0.7), sway=6, sound=("room", "roar", "wow")),
        Take("jet-silent", HIGHWAY, 8, 2.5, figure=(JET, 0.5), seconds=45, glance=(SUNSET, 28), finish=LARGE),
        Take("small-boarder", HILLS, 49, 2.5, figure=(BOARDER, 0.12), glance=(WHEAT, 20)),
        Take("small-rider", SUNSET, 27, 3.5, figure=(RIDER, 0.16), sway=3, sound=("room", "applause")),
        Take("dark-flame", ROOM, 30, 2.5, fire="flame", light=0.3, sway=5, sound=("room", "wow", "chatter")),
        Take("dark-rocket", COAST, 14, 2.5, fire="rocket", light=0.22, seconds=45, finish=LARGE),
        Take("skater", HALL, 52, 1.8, figure=(SKATER, 0.45), sway=8, glance=(FLOWER, 25), sound=("room", "cheer")),
    ],
    "test": [
        Take("hand", BOTTLES, 19, 2.2, goes_on=5.4, glance=(STREAM, 40), sound=("room",)),
        Take("fast-break", GYM, 38, 4, goes_on=2.8, sway=4, sound=("room", "applause")),
        Take("walks-in", ROOM, 47, 3, goes_on=5.8, glance=(WHEAT, 14), sound=("rain", "chatter")),
        Take("dog", STREAM, 11, 5, swings_to=DOG, sway=7, glance=(COAST, 39), finish=SLOW),
        Take("blast", HIGHWAY, 29, 4, swings_to=BLAST, sway=5, glance=(FLOWER, 48), sound=("room", "roar")),
        Take("jet-over", PATH, 24, 1.4, figure=(JET, 0.6), sway=6, seconds=45, sound=("room", "roar"), finish=LARGE),
        Take("jet-far", SUNSET, 43, 3, figure=(JET, 0.25), sway=4, glance=(WHEAT, 10)),
        Take("small-skater", ASPHALT, 13, 2, figure=(SKATER, 0.13), seconds=45, glance=(SUNSET, 30), finish=LARGE),
        Take("rider", WHEAT, 35, 3, figure=(RIDER, 0.3), sway=6, sound=("rain", "wow", "chatter")),
        Take("dark-burst", BOTTLES, 44, 2, fire="flame", light=0.25, sway=3, glance=(STREAM, 20)),
        Take("rocket", HILLS, 21, 2.5, fire="rocket", light=0.25, sway=5, sound=("room", "cheer")),
        Take("boarder", BEE, 6, 1.5, figure=(BOARDER, 0.35), sway=8, glance=(COAST, 33), sound=("room", "applause")),
    ],
}


def build(media: Path, folder: Path) -> Path:
    """`media` is the corpus's folder of that name. Takes that are in `folder` already are kept."""
    cases = []
    for half, takes in TAKES.items():
        for take in takes:
            file = folder / f"{take.name}.mp4"
            if not file.exists():
                encode(take, media, file)
            event = [take.at, take.at + take.length]
            ratings = [[0, event[0], 0], [*event, 1], [event[1], take.seconds, 0]]
            request = f"make a {take.seconds * HIGHLIGHT_SHARE:.0f}-second highlight"
            expect = {"video": {"covers": [event], "ratings": ratings}}
            cases.append({"id": take.name, "tags": [half], "input": request, "files": [file.name], "expect": expect})
    test_set = folder / "takes.json"
    test_set.write_text(json.dumps({"pass_rate": 0, "cases": cases}, indent=1))
    return test_set


def encode(take: Take, media: Path, file: Path) -> None:
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}", "-r", str(RATE), "-i", "-"]
    picture = ["-map", "0:v", "-vf", f"format=yuv420p,noise=alls=3:allf=t,{take.finish}", "-t", str(take.seconds)]
    codec = ["-preset", "ultrafast", "-crf", "24", "-force_key_frames", "expr:gte(t,2*n_forced)"]
    command = ["ffmpeg", "-v", "error", "-y", *raw, *sound_of(take, media, file), *picture, *codec, str(file)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for frame in frames_of(take, media):
            encoder.stdin.write(frame.tobytes())
    if encoder.returncode:
        raise RuntimeError(f"FFmpeg could not make {file}")


def frames_of(take: Take, media: Path) -> Iterator[Image.Image]:
    end = take.at + take.length
    scene = to_and_fro(media, take.scene)
    own = take.goes_on and decoded(media, (take.scene[0], take.goes_on, take.goes_on + take.length))
    for number in range(int(take.seconds * RATE)):
        time = number / RATE
        progress = (time - take.at) / take.length
        view = own[min(int(progress * len(own)), len(own) - 1)] if own and 0 <= progress < 1 else scene(time)
        if take.swings_to:
            view = swung(view, to_and_fro(media, take.swings_to), time - take.at, take.length, 1)
        if take.glance:
            view = swung(view, to_and_fro(media, take.glance[0]), time - take.glance[1], GLANCE_SECONDS, -1)
        if take.light < 1:
            view = view.point([int(level * take.light) for level in range(256)] * 3)
        if take.at <= time < end and take.figure:
            view = with_figure(view, cut_out(media, *take.figure), progress, leaps=take.figure[0] != JET)
        if take.at <= time < end and take.fire:
            view = ImageChops.screen(view, flame(progress, number) if take.fire == "flame" else rocket(progress))
        across, down = (
            take.sway * (math.sin(time * speed) + 0.5 * math.sin(time * speed * 3.1)) for speed in (0.9, 1.3)
        )
        left, top = round(WIDTH * 0.03 + across), round(HEIGHT * 0.04 + down)
        yield view.resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR, (left, top, left + 600, top + 331))


@cache
def decoded(media: Path, stretch: Stretch) -> list[Image.Image]:
    file, start, end = stretch
    graph = f"fps={RATE},scale={WIDTH}:{HEIGHT}:force_original_aspect_ratio=increase,crop={WIDTH}:{HEIGHT}"
    part = ["-ss", str(start), "-t", str(end - start), "-i", str(media / file)]
    command = ["ffmpeg", "-v", "error", *part, "-vf", graph, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    pixels, size = subprocess.run(command, capture_output=True, check=True).stdout, WIDTH * HEIGHT * 3
    return [Image.frombytes("RGB", (WIDTH, HEIGHT), pixels[at : at + size]) for at in range(0, len(pixels), size)]


def to_and_fro(media: Path, stretch: Stretch) -> Callable[[float], Image.Image]:
    frames = decoded(media, stretch)
    last = len(frames) - 1
    return lambda time: frames[last - abs(round(time * RATE) % (2 * last) - last)]


def swung(view: Image.Image, other: Callable[[float], Image.Image], time: float, stay: float, side: int) -> Image.Image:
    """The camera arrives at the other view when `time` is 0, and leaves it after `stay` seconds."""
    share = min(1 + time / SWING_SECONDS, 1, 1 + (stay - time) / SWING_SECONDS)
    if share <= 0:
        return view
    shift = round(WIDTH * (1 - math.cos(math.pi * share)) / 2)
    both = Image.new("RGB", view.size)
    both.paste(view, (-side * shift, 0))
    both.paste(other(time + SWING_SECONDS), (side * (WIDTH - shift), 0))
    return both


@cache
def cut_out(media: Path, source: tuple[int, str], height: float) -> Image.Image:
    """The largest thing of that class, less what has the colour of the photo's backdrop."""
    file = f"coco-{source[0]:012}.jpg"
    photo = Image.open(media / "seen/photos" / file).convert("RGB")
    labels = next(it for it in json.loads((media / "seen/photos/labels.json").read_text()) if it["file"] == file)
    boxes = [thing["box"] for thing in labels["objects"] if thing["name"] == source[1]]
    x, y, across, down = max(boxes, key=lambda box: box[2] * box[3])
    figure = photo.crop((x * photo.width, y * photo.height, (x + across) * photo.width, (y + down) * photo.height))
    pixels = np.asarray(figure, dtype=float)
    backdrop = np.median(np.concatenate([pixels[0], pixels[:, 0], pixels[:, -1]]), axis=0)
    opacity = np.clip(np.abs(pixels - backdrop).max(axis=2) - 22, 0, 17) * 15
    figure.putalpha(Image.fromarray(opacity.astype("u1")).filter(ImageFilter.MedianFilter(5)))
    return figure.resize((round(figure.width * HEIGHT * height / figure.height), round(HEIGHT * height)))


def with_figure(view: Image.Image, figure: Image.Image, progress: float, leaps: bool) -> Image.Image:
    left = WIDTH - progress * (WIDTH + figure.width)
    top = (HEIGHT - figure.height) * (0.9 - 0.7 * math.sin(math.pi * progress) if leaps else 0.4 - 0.4 * progress)
    view = view.copy()
    view.paste(figure, (round(left), round(top)), figure)
    return view


def flame(progress: float, number: int) -> Image.Image:
    size = math.sin(math.pi * progress) ** 0.5
    down, across = np.mgrid[0:HEIGHT, 0:WIDTH]
    noise = Image.fromarray(np.random.default_rng(1).integers(0, 255, (160, 48), dtype="u1"))
    tongues = noise.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC, (0, number % 140, 48, number % 140 + 12))
    reach = np.hypot((across - 380) / 110, (down - 290) / np.where(down < 290, 260, 40)) / (size + 0.01)
    heat = np.clip(1.25 - reach - 0.5 * np.asarray(tongues) / 255, 0, 1)
    colours = np.stack([heat * 5, heat * 2.2 - 0.2, heat * 2 - 1.1], axis=2)
    return Image.fromarray((np.clip(colours, 0, 1) * 255).astype("u1"))


def rocket(progress: float) -> Image.Image:
    sparks = np.zeros((HEIGHT, WIDTH, 3))
    directions = np.random.default_rng(2).normal(size=(160, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    for age in np.linspace(0.6 * progress, progress, 40):
        across, down = (directions[:, :2] * 105 * age**0.5 + [250, 125 + 35 * age**2]).astype(int).T
        sparks[down, across] = np.array([900, 520, 300]) * (1 - progress**3)
    return Image.fromarray(np.clip(sparks, 0, 255).astype("u1")).filter(ImageFilter.MaxFilter(3))


def sound_of(take: Take, media: Path, file: Path) -> list[str]:
    """FFmpeg's inputs and options for the sound."""
    end, exclamation = take.at + take.length, file.with_suffix(".wav")
    noise = ["-f", "lavfi", "-i", "anoisesrc=color=brown:seed=1"]
    fade = "afade=t=in:d=0.2,afade=t=out:st=2.5:d=1"
    # Each has its input, its filters and the second at which it starts.
    sounds = {
        "room": (noise, "volume=-34dB", 0.0),
        "rain": (["-stream_loop", "-1", "-i", str(media / "sounds/rain.wav")], "anull", 0.0),
        "roar": (
            noise,
            f"atrim=0:{take.length + 1},volume=-6dB,afade=d=0.5,afade=t=out:st={take.length}",
            take.at - 0.5,
        ),
        "cheer": (["-ss", "2", "-t", "3.5", "-i", str(media / "sounds/crowd-cheering.wav")], fade, end + 0.3),
        "applause": (["-ss", "2", "-t", "3.5", "-i", str(media / "sounds/applause.wav")], fade, end + 0.5),
        "wow": (["-i", str(exclamation)], "anull", end + 0.4),
        "chatter": (["-t", "7", "-i", str(media / "speech/en-spontaneous-fillers-1.wav")], "anull", (end + 18) % 50),
    }
    if "wow" in take.sound:
        subprocess.run(["espeak-ng", "-v", "en-us", "-w", exclamation, "Wow! That was amazing!"], check=True)
    used = [sounds[name] for name in take.sound]
    chains = [f"[{n}:a]{filters},adelay={at * 1000:.0f}:all=1[s{n}]" for n, (_, filters, at) in enumerate(used, 1)]
    mix = "".join(f"[s{n}]" for n in range(1, len(used) + 1)) + f"amix={len(used)}:normalize=0,aresample=48000[mix]"
    inputs = [argument for arguments, _, _ in used for argument in arguments]
    return [*inputs, "-filter_complex", ";".join([*chains, mix]), "-map", "[mix]"] if used else []
