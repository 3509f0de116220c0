# The editor's replies, questions and errors.
