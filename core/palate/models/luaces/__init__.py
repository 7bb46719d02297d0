"""Luaces et al.: people and products embedded in one space."""
