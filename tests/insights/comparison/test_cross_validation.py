import numpy as np
import pytest

import palate
from palate.insights.comparison.cross_validation import BY_ALGORITHM_1, compare
from palate.models.compared_models import PAPER_MODELS
from palate.models.luaces import algorithm1
from tests.panels import study_of

STUDY = study_of(np.random.default_rng(0).normal(size=(8, 5)))


@pytest.mark.parametrize("optimiser", ["lbfgs", "algorithm1"])
def test_the_papers_protocols_use_the_chosen_optimiser_on_the_training_half(optimiser, monkeypatch):
    descend, seen = algorithm1.descend, []

    def briefly(problem, size, judgments, nu, rng, *_, **__):
        seen.append((problem.utility, len(judgments)))
        return descend(problem, size, judgments, nu, rng, 1)

    monkeypatch.setattr(algorithm1, "descend", briefly)
    monkeypatch.setattr(algorithm1, "PENALTIES", (0.1,))
    found = compare(STUDY, settings=palate.Settings(optimiser=optimiser), protocol="2-fold", workers=1)
    chosen = optimiser == "algorithm1"
    assert list(found.table["model"]) == list(PAPER_MODELS) and (BY_ALGORITHM_1 in found.notes) == chosen
    assert {utility for utility, _ in seen} == ({"tensor", "closeness", "inner"} if chosen else set())
    assert all(count <= (len(STUDY.coded().judgments) + 1) / 2 for _, count in seen)
