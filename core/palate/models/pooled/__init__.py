"""Palate's own model, which learns everyone's taste together, and the verdict drawn from it."""
