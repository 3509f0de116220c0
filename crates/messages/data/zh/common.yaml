separator: "；"
verbatim: "{text}"
