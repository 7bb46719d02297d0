"""People's own words: which are safe to keep, and the terms that they use."""
