"""Third stage: what each column holds."""
