import subprocess
import sys

import psutil
import pytest

from openceres._processes import Child
from tests.support.crawling import wait_until_ended

_STUBBORN_FAMILY = ["sh", "-c", "trap '' TERM; sleep 600 & echo started; wait"]


@pytest.mark.parametrize("patience", [0, 1])
def test_stopping_leaves_no_descendant_watchdog_or_scratch_folder(tmp_path, patience):
    before = set(psutil.Process().children(recursive=True))
    with Child(_STUBBORN_FAMILY, patience=patience, scratch=str(tmp_path), stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        started = set(psutil.Process().children(recursive=True)) - before
    assert len(started) == 3
    assert wait_until_ended(started) == []
    assert not tmp_path.exists()


def test_a_patient_stop_lets_the_child_finish(tmp_path):
    script = "trap 'echo bye > farewell; exit' TERM; echo started; while :; do sleep 0.1; done"
    with Child(["sh", "-c", script], patience=60, cwd=tmp_path, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
    assert (tmp_path / "farewell").read_text() == "bye\n"


def test_a_killed_parent_leaves_nothing_either(tmp_path):
    start = f"child = Child({_STUBBORN_FAMILY}, scratch={str(tmp_path)!r})"
    script = f"from openceres._processes import Child\n{start}\nprint(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline(), parent.stdout.readline()
        started = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(started) == 3
    assert wait_until_ended(started) == []
    assert not tmp_path.exists()


def test_a_command_that_cannot_start_leaves_no_watchdog():
    before = set(psutil.Process().children())
    with pytest.raises(FileNotFoundError):
        Child(["/no/such/program"])
    assert set(psutil.Process().children()) <= before
