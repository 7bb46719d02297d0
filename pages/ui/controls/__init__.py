"""The controls that stand beside findings."""
