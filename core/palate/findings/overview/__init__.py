"""The one-page answers. Each kind of study says which of them it gives."""
