from threadpoolctl import threadpool_info, threadpool_limits

import palate.analysis  # noqa: F401  (loads the libraries whose threads are counted)
from palate.threads import one_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info()}


def test_a_fit_that_ends_first_leaves_the_limit_to_the_one_still_running():
    with threadpool_limits(2):
        first, second = one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
