"""A pytest plugin that skips each test which needs a kind of file that Wine cannot make."""

import os

import pytest


@pytest.fixture(autouse=True)
def skip_special_files(tmp_path, monkeypatch):
    """Wine 8 only pretends to make a symbolic link. `tmp_path` asks for one, so it is set up first."""
    for name in ("symlink", "mkfifo"):
        monkeypatch.setattr(os, name, lambda *_, **__: pytest.skip("It needs a special file."), raising=False)
