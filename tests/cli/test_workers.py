import subprocess
import sys

import psutil

SCRIPT = """
import os, time
from joblib import Parallel, delayed
from succpred.cli._workers import attached_workers

with attached_workers():
    workers = set(Parallel(2)(delayed(os.getpid)() for _ in range(4)))
print(os.getpid(), *workers, flush=True)
time.sleep(120)
"""


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_idle_workers_end_when_their_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE) as script:
        # In a virtual environment on Windows, `script` is only a launcher of the parent.
        parent, *workers = (psutil.Process(int(pid)) for pid in script.stdout.readline().split())
        assert workers
        assert all(map(is_running, workers))
        parent.kill()
    for _ in range(60):
        if not (running := list(filter(is_running, workers))):
            break
        psutil.wait_procs(running, timeout=0.5)
    for worker in running:
        worker.kill()
    assert running == []
