"""Statistics on arrays. Nothing here knows of tasting."""
