"""Each test gets a scripted model, and can get any host set up to talk to it."""

import pytest
from drivers import DRIVERS
from model import ScriptedModel
from support import Workspace


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
def host(request, ws, home, model, monkeypatch):
    """The driver that the test's parameter names or, failing that, its module's HOST."""
    kind = DRIVERS[getattr(request, "param", None) or request.module.HOST]
    for name, value in kind.variables(model.url).items():
        monkeypatch.setenv(name, value)
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):  # nanobot's git library cannot parse them
        monkeypatch.delenv(name)
    ws.commit({"src/a.py": ""})
    driver = kind(ws, Workspace(home), model)
    yield driver
    driver.stop()
