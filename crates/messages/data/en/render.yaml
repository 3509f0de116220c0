# Errors and progress in rendering.
