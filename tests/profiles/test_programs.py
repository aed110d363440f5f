import os
import sys

import pytest

from succpred.runtime import run_program


@pytest.mark.parametrize("program", ["psiblast", "makeblastdb", "blastdbcmd"])
def test_blast_never_reports_to_ncbi(program, tmp_path, monkeypatch):
    if sys.platform == "win32":
        (tmp_path / f"{program}.bat").write_text("@echo %BLAST_USAGE_REPORT% %BLASTDB%\n")
    else:
        (tmp_path / program).write_text("#!/bin/sh\necho $BLAST_USAGE_REPORT $BLASTDB\n")
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)  # Windows finds its DLLs there
    monkeypatch.setenv("BLAST_USAGE_REPORT", "true")
    monkeypatch.setenv("BLASTDB", "kept")
    assert run_program(program, folder=tmp_path).split() == ["false", "kept"]
    assert os.environ["BLAST_USAGE_REPORT"] == "true"
