import numpy as np

from benchmarks.biscuit_project import COMPETITOR, PROTOTYPE, biscuit_project
from palate.study.design import designed_factors


def test_a_large_panel_bears_out_the_stated_truth():
    project = biscuit_project(3, consumers=2000)
    study = project.study
    assert list(project.mean_liking.index) == list(study.products.index)
    assert study.roles.competitors == (COMPETITOR,) and PROTOTYPE not in set(study.ratings["product"])
    means = study.ratings.groupby("product")["liking"].mean()
    assert (means - project.mean_liking).abs().max() < 0.15
    by_region = study.ratings.groupby([study.ratings["consumer"].map(study.consumers["Region"]), "product"])
    gap = by_region["liking"].mean().unstack(0).diff(axis=1)["South"]
    assert np.corrcoef(gap, study.description["Crunchy"][gap.index])[0, 1] > 0.8


def test_the_trials_are_known_as_a_design():
    assert designed_factors(biscuit_project().study) == ["Protein", "Fibre"]
