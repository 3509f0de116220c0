# Errors and progress in rendering.
stage.checking: "Checking"
stage.rendering: "Rendering"
