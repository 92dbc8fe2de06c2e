from threading import Barrier

import pytest

from pdfe import work


def test_two_calls_run_at_once_and_only_the_first_reports_progress():
    both_started, reports = Barrier(2, timeout=20), []

    def call(done):
        both_started.wait()
        work.checkpoint(done)
        return done

    with work.threads(2), work.watch(reports.append):
        assert work.together(lambda: call(0.25), lambda: call(0.75)) == (0.25, 0.75)
    assert reports == [0.25]


@pytest.mark.parametrize("count", [1, 2])
def test_the_same_error_comes_whatever_the_thread_count(count):
    with work.threads(count), pytest.raises(KeyError):
        work.together(lambda: 1 / 0, lambda: {}["second"])
