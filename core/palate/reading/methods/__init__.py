"""The tables of sensory methods other than liking and profiles: how each is known, and its layouts undone."""
