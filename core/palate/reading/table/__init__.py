"""Second stage: a grid to a table with headings."""
