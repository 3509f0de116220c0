# Errors in reading subtitles, transcripts and timeline files.
