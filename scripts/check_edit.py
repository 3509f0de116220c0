"""Has the program make one real edit, and measures the result. It runs on Linux, macOS and Windows.

The edit uses every child process and optional library: Whisper, libass for subtitles, zimg for HDR, and x264.
It needs FFmpeg on PATH, and espeak-ng except on Windows.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SPOKEN = "The train leaves in the morning, and the station is near the river."
REQUEST = "keep the first 6 seconds and add subtitles"
SOURCE = "my clip's 片段.mp4"
WIDTH, HEIGHT = 640, 360


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_footage(folder)
        variables = {name: value for name, value in os.environ.items() if not name.startswith("CLIPWRIGHT_")}
        variables["CLIPWRIGHT_HOME"] = str(folder / "home")
        subprocess.run([program, "doctor"], cwd=folder, env=variables, check=True)
        edit = ["run", REQUEST, SOURCE, "-o", "cut.mp4", "--whisper-model", "base"]
        subprocess.run([program, *edit], cwd=folder, env=variables, check=True)
        check_result(folder)
    print("The edit is right.")


def make_footage(folder: Path) -> None:
    """Nine seconds of dark HLG picture, with speech from the first second on."""
    if sys.platform == "win32":
        script = (
            "Add-Type -AssemblyName System.Speech; $voice = New-Object System.Speech.Synthesis.SpeechSynthesizer; "
            f"$voice.SetOutputToWaveFile((Join-Path $PWD 'voice.wav')); $voice.Speak('{SPOKEN}'); $voice.Dispose()"
        )
        run(folder, "powershell", "-NoProfile", "-Command", script)
    else:
        run(folder, "espeak-ng", "-v", "en-us", "-s", "150", "-w", "voice.wav", SPOKEN)
    tags = "setparams=color_primaries=bt2020:color_trc=arib-std-b67:colorspace=bt2020nc"
    picture = ["-f", "lavfi", "-i", f"color=0x404040:size={WIDTH}x{HEIGHT}:rate=30,{tags}"]
    ffmpeg(folder, *picture, "-i", "voice.wav", "-af", "adelay=1000,apad", "-t", "9", "-pix_fmt", "yuv420p", SOURCE)


def check_result(folder: Path) -> None:
    probed = run(folder, "ffprobe", "-v", "error", "-show_streams", "-of", "json", "cut.mp4")
    picture, sound = json.loads(probed.stdout)["streams"]
    found = [picture[field] for field in ["codec_name", "width", "height", "nb_frames", "color_transfer"]]
    assert found == ["h264", WIDTH, HEIGHT, "180", "bt709"], found
    assert sound["codec_name"] == "aac" and abs(float(sound["duration"]) - 6) < 0.05, sound

    subtitles = (folder / "cut.srt").read_text(encoding="utf-8").lower()
    assert "morning" in subtitles and "station" in subtitles, subtitles
    before, during = brightest(folder, 0.2), brightest(folder, 2.0)
    assert before < 128 and during > 220, f"the subtitles are not in the picture: {before}, {during}"
    before_speech, in_speech = peak_level(folder, 0.0), peak_level(folder, 1.2)
    assert before_speech < -50 and in_speech > -25, f"the voice is not in its place: {before_speech}, {in_speech}"

    timeline = json.loads((folder / "cut.otio").read_text(encoding="utf-8"))
    length = timeline["tracks"]["children"][0]["children"][0]["source_range"]["duration"]
    assert length["value"] / length["rate"] == 6, length


def brightest(folder: Path, second: float) -> int:
    frame = ["-ss", str(second), "-i", "cut.mp4", "-frames:v", "1", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    return max(ffmpeg(folder, *frame).stdout)


def peak_level(folder: Path, second: float) -> float:
    """The peak level in dB of the 0.8 s from `second` on."""
    part = ["-ss", str(second), "-t", "0.8", "-i", "cut.mp4", "-vn", "-af", "volumedetect", "-f", "null", "-"]
    return float(re.findall(rb"max_volume: (\S+) dB", ffmpeg(folder, *part).stderr)[-1])


def ffmpeg(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    return run(folder, "ffmpeg", "-nostdin", "-hide_banner", *arguments)


def run(folder: Path, *command: str) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done


if __name__ == "__main__":
    main()
