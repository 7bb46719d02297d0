import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

import palate
from palate.study.everyday import everyday

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers already fill the cores
settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that are marked long")


def pytest_collection_finish():
    """The libraries' objects live for good. Searching them for garbage again and again costs a tenth of the run."""
    gc.freeze()
    gc.set_threshold(100_000, 50, 100)


def pytest_collection_modifyitems(config, items):
    def waits(item):
        mark = item.get_closest_marker("long")
        return mark and item.name not in [
            f"{item.originalname}[{case}]" for case in mark.kwargs.get("but", ())
        ]

    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=list(filter(waits, items)))
        items[:] = [item for item in items if not waits(item)]


@pytest.fixture(scope="session")
def public_data():
    """The folder of public panels, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public panels are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def beef():
    """A simulated market of beef size with two strong segments, and its analysis."""
    market = palate.simulate(seed=3)
    return market, palate.analyze(market.study)


@pytest.fixture(scope="session")
def small():
    """The same with few people and products, for tests that need only some analysis."""
    market = palate.simulate(60, seed=1, products=12, sessions=1, per_session=12)
    return market, palate.analyze(market.study)


@pytest.fixture(scope="session")
def whole_study():
    """A simulated project as a lab files it, with its trained panel."""
    folder = Path(__file__).with_name("whole_study")
    return palate.read_study(folder / "consumer_test.xlsx", experts=folder / "trained_panel.csv")


@pytest.fixture(scope="session")
def one_market():
    """100 people and 10 products, with one taste, and their analysis."""
    market = everyday(spread=0, seed=1)
    return market, palate.analyze(market.study)


@pytest.fixture(scope="session")
def everyday_panel():
    """100 people and 10 products, with two segments too close to be proved, and their analysis."""
    market = everyday(segments=2, seed=14)
    return market, palate.analyze(market.study)
