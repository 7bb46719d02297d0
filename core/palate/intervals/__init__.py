"""Curve classification after González et al., from the file to the charts. In reading order:

`curves` (a set of them), `discretisers` (values to bands), `classifier` (words, and the neighbours' vote) with its
`baselines`, `classification` (one run, with its `splits`, `hit_rates` and `cautions`), and the paper's `experiments`.
Around them are `reading` (files), `demo`, `charts`, and `kept` (what a saved study holds).

The panels use the paper's cuts and kernel too, so those two are `palate.stats.cuts` and `palate.stats.interval_kernel`.
"""
