"""The groups: what each likes, what it is called, and other numbers of them."""
