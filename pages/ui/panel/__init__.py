"""The parts of the Panel page."""
