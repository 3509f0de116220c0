# Errors and progress in rendering.
stage.checking: "正在检查"
stage.rendering: "正在生成"
