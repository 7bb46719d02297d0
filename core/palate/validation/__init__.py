"""Holding data out, and scoring models on it."""
