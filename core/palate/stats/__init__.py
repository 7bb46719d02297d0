"""Textbook statistics on arrays. Nothing here knows of tasting."""
