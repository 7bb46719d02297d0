"""The models. They take and return arrays; labels are added by `palate.analysis`."""
