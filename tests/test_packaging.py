"""The parts of the self-contained app that run without PyInstaller. `scripts/check_app.py` checks a built one."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ENTRY = Path(__file__).parents[1] / "packaging" / "entry.py"


@pytest.mark.parametrize("users", [{}, {"LD_LIBRARY_PATH": "/studio"}])
def test_programs_that_the_app_starts_get_the_users_environment(users, monkeypatch):
    frozen = {"LD_LIBRARY_PATH": "/app", "_PYI_ARCHIVE_FILE": "x", "QT_PLUGIN_PATH": "/app", "OCIO": "studio.ocio"}
    monkeypatch.setattr(os, "environ", frozen | {f"{name}_ORIG": value for name, value in users.items()})
    monkeypatch.setattr(sys, "platform", "linux")
    runpy.run_path(str(ENTRY))["restore_environment"]()
    assert os.environ == users | {"OCIO": "studio.ocio"}


@pytest.mark.parametrize("start", [[], ["-P", "-m", "beastwright.app"]])
def test_the_app_runs_a_command_with_no_console(start):
    script = f"import runpy, sys; sys.stdout = sys.stderr = None; runpy.run_path({str(ENTRY)!r}, run_name='__main__')"
    subprocess.run([sys.executable, "-c", script, *start, "addon", "--out", "addon.zip"], check=True)
    assert Path("addon.zip").exists()
