# Font families for text on the picture, best first. For characters that none has, the Noto Sans of their script is
# tried, and then any installed font.

# The list for the text's script is tried first, so that its Latin letters and digits match. One character can have a
# different form in each.
simplified: [Noto Sans CJK SC, Source Han Sans SC, Source Han Sans CN, Noto Sans SC, PingFang SC, Hiragino Sans GB,
  Microsoft YaHei, WenQuanYi Micro Hei, WenQuanYi Zen Hei]

traditional: [Noto Sans CJK TC, Source Han Sans TC, Source Han Sans TW, Noto Sans TC, PingFang TC, Microsoft JhengHei,
  Noto Sans CJK HK, WenQuanYi Micro Hei, WenQuanYi Zen Hei]

japanese: [Noto Sans CJK JP, Source Han Sans JP, Noto Sans JP, Hiragino Sans, Yu Gothic, Meiryo]

korean: [Noto Sans CJK KR, Source Han Sans KR, Noto Sans KR, Apple SD Gothic Neo, Malgun Gothic]

latin: [Inter, Noto Sans, Helvetica Neue, Segoe UI, Arial, Roboto, Liberation Sans, Noto Sans CJK SC, DejaVu Sans]

emoji: [Noto Color Emoji, Apple Color Emoji, Twemoji, Segoe UI Emoji, Noto Emoji, Symbola]
