"""Discretisers, the interval kernel and curve classification, after González et al."""
