"""What reaches errors.log, and how large it grows."""

import logging

import pytest

from beastwright.app.system.error_log import capture_logging, log_error


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("BEASTWRIGHT_HOME", str(tmp_path))
    for name in ("", "beastwright"):
        monkeypatch.setattr(logging.getLogger(name), "handlers", [])
    return tmp_path / "errors.log"


def test_logged_errors_reach_the_file_and_warnings_stay_on_the_console(log, capsys):
    capture_logging()
    logging.getLogger("beastwright.core").warning("Upgraded")
    logging.getLogger("some.library").error("No preview", exc_info=KeyError("竜"))
    text = log.read_text("utf-8")
    assert "No preview\nKeyError: '竜'" in text and "Upgraded" not in text
    assert capsys.readouterr().err == "Upgraded\n"


def test_a_full_log_is_set_aside(log):
    log.write_text("x" * 2**20)
    assert str(log) in log_error(ValueError("100%s"))
    assert "ValueError: 100%s" in log.read_text() and log.stat().st_size < 1000
    assert log.with_name("errors.old.log").stat().st_size == 2**20


def test_a_log_that_cannot_be_written_is_not_promised(log):
    log.mkdir()
    assert log_error(KeyError("gone")) == "Something unexpected went wrong (KeyError: 'gone')."
