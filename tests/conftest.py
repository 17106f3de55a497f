import gc
import os

import pytest
from hypothesis import settings

# As the command does. Otherwise idle threads and the garbage collector take much of the time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SYMBAYES_NO_SKIPS"):
        report.outcome = "failed"
    return report
