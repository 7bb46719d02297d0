"""A study and what is derived from it before any model: judgments, descriptors, bands."""
