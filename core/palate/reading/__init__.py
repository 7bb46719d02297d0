"""People's files to a study.

A file becomes a grid of text (`files`), then a `table` with headings. Its layout is undone (`layouts`),
its columns get `roles`, and `study` joins the tables and keeps a note of every guess. `palate.kinds.reader` runs
these stages, for whichever kind of study the file holds.
"""
