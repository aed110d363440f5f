import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import succpred as sp
from succpred.runtime import written_whole

posix_only = pytest.mark.skipif(os.name != "posix", reason="links and signals")


@posix_only
@pytest.mark.parametrize("exists", [True, False])
def test_a_model_is_saved_through_a_link(exists, tmp_path):
    (link := tmp_path / "latest").symlink_to(target := tmp_path / "first.succpred")
    if exists:
        target.write_text("stale")
    sp.save_model(sp.load_pretrained(), link)
    assert link.is_symlink()
    assert sp.model_facts(sp.load_model(target)).modification == "succinylation"


@posix_only
def test_a_loop_of_links_is_an_error(tmp_path):
    (link := tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match="symbolic links"), written_whole(link):
        pass


@posix_only
def test_a_killed_writer_leaves_nothing(tmp_path):
    script = """
import os, pathlib, succpred.runtime
with succpred.runtime.written_whole(pathlib.Path("out")) as file:
    file.write(b"half" * 10_000)
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert list(tmp_path.iterdir()) == []


def test_only_our_own_old_drafts_are_cleared(tmp_path):
    abandoned, live, foreign = f".{'a' * 32}.part", f".{'b' * 32}.part", ".film.part"
    for name, age in {abandoned: 4000, live: 60, foreign: 4000}.items():
        Path(tmp_path, name).touch()
        os.utime(tmp_path / name, (time.time() - age,) * 2)
    with written_whole(tmp_path / "out") as file:
        file.write(b"whole")
    assert {path.name for path in tmp_path.iterdir()} == {live, foreign, "out"}
    assert (tmp_path / "out").read_bytes() == b"whole"
