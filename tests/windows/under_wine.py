"""A pytest plugin that fits the tests to Windows."""

import pytest


@pytest.fixture(autouse=True)
def windows_home(home, monkeypatch):
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "AppData/Local"))
