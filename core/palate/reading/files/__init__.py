"""First stage: a file's bytes to a grid of text."""
