"""Transcribing the whole video with Whisper small, beside faster-whisper in 8 bits."""

import os
import sys
from pathlib import Path

from faster_whisper import WhisperModel

from .runner import Runner, timed

CONVERTED = Path(sys.prefix) / "whisper-small"


def speech(runner: Runner) -> None:
    if not (CONVERTED / "model.bin").exists():
        model = ["--model", "openai/whisper-small", "--quantization", "int8", "--copy_files", "tokenizer.json"]
        runner.output(
            Path(sys.executable).with_name("ct2-transformers-converter"), *model, "--force", "--output_dir", CONVERTED
        )
    ours, _ = runner.clipwright("speech", "run", "-o", "speech.srt", "add subtitles", runner.video)
    cues = (runner.folder / "speech.srt").read_text().strip().split("\n\n")
    our_text = " ".join(line for cue in cues for line in cue.splitlines()[2:])
    theirs, their_text = timed(lambda: by_faster_whisper(runner.video))
    print(f"Transcription: {ours:.1f} s against faster-whisper's {theirs:.1f} s, {ours / theirs:.2f} times as long")
    print(f"  They write {len(our_text)} and {len(their_text)} characters")


def by_faster_whisper(video: Path) -> str:
    """Does the same work as Clipwright: greedy, with the times of words, and only where there is a voice."""
    model = WhisperModel(str(CONVERTED), "cpu", compute_type="int8", cpu_threads=len(os.sched_getaffinity(0)))
    segments, _ = model.transcribe(str(video), beam_size=1, word_timestamps=True, vad_filter=True)
    return "".join(segment.text for segment in segments)
