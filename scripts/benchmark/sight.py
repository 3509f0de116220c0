"""usage: python -m benchmark.sight PROGRAM MEDIA [events|captions|searches|names|crops]...

How well the editor sees, on the corpus's folder MEDIA. Each figure stands beside that of a choice which sees nothing.
"""

import json
import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from . import takes
from .runner import Runner

LABELS = Path(__file__).parent / "labels"
MOST_SUBJECTS = 20
SUBJECT_CLASSES = {"person", "bicycle", "car", "motorcycle", "airplane", "bus", "train", "truck", "boat"}
SUBJECT_CLASSES |= {"bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"}


def events(runner: Runner, media: Path) -> None:
    test_set = takes.build(media, Path(os.environ.get("TAKES", runner.folder)))
    for half, own in takes.TAKES.items():
        agent = runner.clipwright("home", "eval", "--testset", test_set, "--tag", half)[1]["agents"][0]
        whole, score = (agent["metrics"][name]["value"] for name in ("completion_rate", "moment_score"))
        chance = statistics.mean(map(chance_of_holding, own))
        print(f"Takes, {half} half: the event is whole in {whole:.0%} of {len(own)}, and by chance in {chance:.0%}")
        print(f"  The choice of moments scores {score:.2f}, and by chance 0")


def chance_of_holding(take: takes.Take) -> float:
    """The chance that one clip of the highlight's length, placed anywhere, holds all of the event."""
    length = round(take.seconds * takes.HIGHLIGHT_SHARE)
    earliest, latest = max(take.at + take.length - length, 0), min(take.at, take.seconds - length)
    return max(latest - earliest, 0) / (take.seconds - length)


def captions(runner: Runner, media: Path) -> None:
    photos = photo_labels(media)
    asked = [(photo["captions_en"][0], photo["file"]) for photo in photos if photo.get("captions_en")]
    found = search(runner, media / "seen/photos", [caption for caption, _ in asked])
    share = statistics.mean(files[:1] == [file] for files, (_, file) in zip(found, asked, strict=True))
    print(f"Captions: {share:.0%} of {len(asked)} find their photo first, and by chance {1 / len(photos):.1%}")


def searches(runner: Runner, media: Path) -> None:
    for half in ("tune", "test"):
        rows = [row for row in rows_of("searches.txt") if row[0] == half]
        for language, column in (("English", 1), ("Chinese", 2)):
            found = search(runner, media / "seen/clips", [row[column] for row in rows])
            wrong = [row[column] for row, files in zip(rows, found, strict=True) if not is_exact(files, *row[3:])]
            blind = statistics.mean(is_exact([], *row[3:]) for row in rows)
            print(f"Searches in {language}, {half} half: {1 - len(wrong) / len(rows):.0%} of {len(rows)} are exact")
            print(f"  Finding nothing is right in {blind:.0%}. Wrong: {', '.join(wrong)}")


def is_exact(files: list[str], needed: str, allowed: str) -> bool:
    has_all = all(any(file.startswith(name) for file in files) for name in needed.split())
    return has_all and all(file.startswith((*needed.split(), *allowed.split())) for file in files)


def search(runner: Runner, folder: Path, subjects: list[str]) -> Iterator[list[str]]:
    """For each subject, the names of the files that show it, best first."""
    for start in range(0, len(subjects), MOST_SUBJECTS):
        args = {"subjects": subjects[start : start + MOST_SUBJECTS], "video_paths": [str(folder)]}
        for found in call(runner, "find_shots", args)["found"]:
            yield [Path(shot["path"]).name for shot in found["shots"]]


def names(runner: Runner, media: Path) -> None:
    right = {file: set(accepted.split(", ")) for file, accepted in rows_of("names.txt")}
    for kind in ("clips", "photos"):
        files = [file for file in sorted((media / "seen" / kind).iterdir()) if file.suffix != ".json"]
        shown = {file.stem: call(runner, "describe_video", {"video_path": str(file)})["shows"] for file in files}
        given = {stem: shows[0]["subject"] for stem, shows in shown.items() if shows}
        wrong = [f"{stem} | {name}" for stem, name in given.items() if name not in right.get(stem, ())]
        print(f"Names of {kind}: {len(given)} of {len(files)} get one, and {1 - len(wrong) / len(given):.0%} are right")
        print(*(f"  {line}" for line in wrong), sep="\n")


def crops(runner: Runner, media: Path) -> None:
    tune, test = (
        [(media / file, dict(map(boxes_at, frames))) for half, file, *frames in rows_of("subjects.txt") if half == own]
        for own in ("tune", "test")
    )
    # A photo's subjects are its people, animals and vehicles that are at least half as large as the largest of them.
    photos = []
    for photo in photo_labels(media):
        file = media / "seen/photos" / photo["file"]
        boxes = [thing["box"] for thing in photo["objects"] if thing["name"] in SUBJECT_CLASSES]
        largest, (width, height) = max((box[2] * box[3] for box in boxes), default=0), Image.open(file).size
        if largest > 0.01 and width > height:
            photos.append(
                (file, {0.0: [(x, x + across) for x, _, across, down in boxes if 2 * across * down > largest]})
            )
    for kind, labelled in (("clips, tune half", tune), ("clips, test half", test), ("photos", photos)):
        held = [each for file, boxes in labelled for each in held_in(runner, file, boxes)]
        ours, fixed = (statistics.mean(column) for column in zip(*held, strict=True))
        print(
            f"9:16 crops of {kind}: {ours:.0%} of {len(held)} frames hold the subject, and {fixed:.0%} in a fixed crop"
        )


def boxes_at(label: str) -> tuple[float, list[tuple[float, float]]]:
    at, *boxes = label.split()
    return float(at), [(int(left) / 100, int(right) / 100) for left, right in (box.split("-") for box in boxes)]


def held_in(runner: Runner, file: Path, boxes: dict[float, list[tuple[float, float]]]) -> Iterator[tuple[bool, bool]]:
    """For each frame, whether the middle of a subject lies in our crop, and in one at the centre."""
    look = {"times": list(boxes), "pixels": 640}
    whole = call(runner, "look_at", look | {"video_path": str(file)})["frames"]
    call(runner, "reframe_video", {"video_path": str(file), "shape": "9:16"}, file.stem)
    for source, crop, own in zip(
        whole, call(runner, "look_at", look, file.stem)["frames"], boxes.values(), strict=True
    ):
        left, width = place_of(greys(crop["path"]), greys(source["path"]))
        ours, fixed = (any(0 <= sum(box) / 2 - at <= width for box in own) for at in (left, (1 - width) / 2))
        yield ours, fixed


def greys(still: str) -> np.ndarray:
    """128 rows of the picture, without the time beneath it."""
    image = Image.open(still).convert("L")
    height = image.height - 44
    return np.asarray(image.crop((0, 0, image.width, height)).resize((image.width * 128 // height, 128)), dtype=float)


def place_of(crop: np.ndarray, source: np.ndarray) -> tuple[float, float]:
    """The crop's left edge and width, as shares of the source's width."""
    width = crop.shape[1]
    errors = [np.abs(source[:, left : left + width] - crop).mean() for left in range(source.shape[1] - width + 1)]
    return int(np.argmin(errors)) / source.shape[1], width / source.shape[1]


def call(runner: Runner, tool: str, args: dict[str, Any], session: str | None = None) -> dict[str, Any]:
    _, result = runner.clipwright("home", "tool", tool, json.dumps(args), *(["--session", session] if session else []))
    return dict(result["data"])


def photo_labels(media: Path) -> list[dict[str, Any]]:
    return list(json.loads((media / "seen/photos/labels.json").read_text()))


def rows_of(name: str) -> list[list[str]]:
    lines = (LABELS / name).read_text().splitlines()
    return [[field.strip() for field in line.split("|")] for line in lines if line and not line.startswith("#")]


PARTS = {"events": events, "captions": captions, "searches": searches, "names": names, "crops": crops}

if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(PARTS):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[3:] or PARTS:
            PARTS[name](Runner(Path(sys.argv[1]).resolve(), "", Path(), Path(folder)), Path(sys.argv[2]).resolve())
