import subprocess
import sys
from functools import partial

import psutil
import pytest

from openceres.errors import InputError
from openceres.pipeline.pool import ExtractionPool
from openceres.pipeline.workers import Worker, worker_count
from openceres.site.file import make_site
from tests.support import faulty_extractor


def test_a_page_that_crashes_or_hangs_a_worker_costs_that_page_alone():
    pool = ExtractionPool(partial(Worker, faulty_extractor.make, time_limit=3), 2, None)
    batches = [["a", "crashes", "b"], ["hangs"], ["c", "d"]]
    before = set(psutil.Process().children())
    results = list(pool.map([[({"page": name}, b"") for name in batch] for batch in batches]))
    assert [name for result in results for name in result.pages] == ["a", "b", "c", "d"]
    failed = dict(failure for result in results for failure in result.failed)
    assert list(failed) == ["crashes", "hangs"]
    assert "took too long" in failed["hangs"]
    assert set(psutil.Process().children()) <= before


def test_an_error_for_the_user_crosses_from_the_worker():
    with Worker(make_site, "../x", {}) as worker, pytest.raises(InputError, match="cannot name a site"):
        worker()


def test_a_worker_starts_from_a_daemon_process_and_ends_with_its_parent():
    code = """
import functools, multiprocessing, os
from openceres.pipeline.workers import Worker
multiprocessing.current_process().daemon = True
worker = Worker(functools.partial, os.getpid)
print(worker(), flush=True)
os.kill(os.getpid(), 9)
"""
    # The worker shares the parent's stderr, so reading that to its end waits for the worker too.
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stdout.strip().isdecimal(), done.stderr) == (-9, True, "")


def test_a_bad_worker_count_is_refused(monkeypatch):
    monkeypatch.setenv("OPENCERES_WORKERS", "0")
    with pytest.raises(InputError, match="OPENCERES_WORKERS"):
        worker_count()
