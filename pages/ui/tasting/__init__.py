"""The Tasting page: building a test, and running it."""
