import numpy as np
import pytest

import palate
from palate.insights.panel.report import check_panel
from tests.panels import expert_scores, long, study_of

RANKS = np.random.default_rng(0).permuted(np.tile([1, 2, 3], (40, 1)), axis=1)
FIRST_IS_BEST = long(np.random.default_rng(1).normal(5 + 2 * (RANKS == 1))).assign(position=RANKS.ravel())
NOISE = expert_scores(np.random.default_rng(0).normal(size=(5, 3, 2, 2)))


@pytest.mark.parametrize(
    ("study", "finding"),
    [
        (study_of(RANKS), "The checks find no fault with the consumers."),
        (study_of(RANKS, ranked=True), "cannot be checked"),
        (study_of(RANKS[:, :2]), "cannot be checked"),
        (study_of(np.vstack([RANKS, [2, 2, 2]])), "Worth a look: 1 of 41 consumers rated everything alike."),
        (study_of(RANKS, experts=NOISE), "Worth a look: the experts do not clearly separate the products."),
        (palate.build_study(FIRST_IS_BEST), "Worth a look: the serving order moves the ratings."),
    ],
)
def test_the_finding_vouches_only_for_what_could_be_checked(study, finding):
    assert finding in check_panel(study).finding
