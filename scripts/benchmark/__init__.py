"""Times the editor against FFmpeg, PySceneDetect and faster-whisper. It needs the machine to itself."""
