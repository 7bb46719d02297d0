"""Curve classification after González et al. In reading order: `curves`, `discretisers`, `classifier`,
`classification` and the paper's `experiments`.

The panels use the paper's cuts and kernel too, so those two are `palate.stats.cuts` and `palate.stats.interval_kernel`.
"""
