"""Files of curves."""
