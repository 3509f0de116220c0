"""usage: python -m benchmark PROGRAM REQUEST VIDEO [edits|hand-edits|long|shots|speech]..."""

import sys
import tempfile
from pathlib import Path

from .edits import edits, long_source
from .hand_edits import hand_edits
from .runner import Runner
from .shots import shots
from .speech import speech

PARTS = {"edits": edits, "hand-edits": hand_edits, "long": long_source, "shots": shots, "speech": speech}

if len(sys.argv) < 4 or not set(sys.argv[4:]) <= set(PARTS):
    sys.exit(__doc__)
with tempfile.TemporaryDirectory() as folder:
    runner = Runner(Path(sys.argv[1]).resolve(), sys.argv[2], Path(sys.argv[3]).resolve(), Path(folder))
    runner.fetch_models()
    for name in sys.argv[4:] or PARTS:
        PARTS[name](runner)
