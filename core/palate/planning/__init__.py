"""The next panel: how many people it needs, and who tastes what."""
