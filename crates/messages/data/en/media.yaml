# Errors and progress in reading and analysing media.
