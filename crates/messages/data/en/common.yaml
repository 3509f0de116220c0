separator: "; "
verbatim: "{text}"
