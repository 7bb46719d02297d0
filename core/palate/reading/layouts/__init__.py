"""Fourth stage: any layout to a row per serving."""
