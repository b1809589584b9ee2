import json

import pytest
from support import FIRST, SECOND, Workspace, token

from memory_guardian.text.credentials_file import values_in

NOTE, VALUES = "memory/permanent/credentials.md", "memory/permanent/credentials.env"
STAGING, PRODUCTION = token("", 14, seed=1) + "7", token("", 14, seed=2) + "7"


@pytest.mark.parametrize(
    "form", ["session_token = {}", 'session_token = "{}"', "Bearer {}", "Use ghp_{} here"]
)
def test_a_very_long_value_is_saved_and_hidden_whole(stale, form):
    value = token("", 2_500)
    said = stale.write({FIRST: f"- {form.format(value)}\n"}).guardian("promote", "--yes", "--archive").said
    assert value in stale.read(VALUES)
    assert value[-20:] not in said + stale.read(NOTE) + stale.read(FIRST.replace("sessions", "archive"))


def test_two_machines_give_out_different_names_even_for_one_value(stale):
    names = set()
    for _ in range(2):
        stale.write({FIRST: f"- Staging password: {STAGING}\n"}).guardian(
            "promote", FIRST, "--yes", "--delete"
        )
        names |= set(values_in((stale / VALUES).read_bytes()))
        stale.write({VALUES: None, NOTE: None})
    assert len(names) == 2


def test_a_value_that_went_with_a_worktree_is_stranded_and_comes_back(stale, tmp_path):
    stale.commit({FIRST: "x\n"})
    stale.git("worktree", "add", "-q", tmp_path / "side", "-b", "side")
    Workspace(tmp_path / "side").write({FIRST: f"- Password: {STAGING}\n"}).guardian(
        "promote", "-y", "--archive", "--commit"
    )
    stale.git("merge", "-q", "side")
    stale.git("worktree", "remove", "--force", tmp_path / "side")
    (finding,) = stale.findings("stranded")
    assert "Nothing is missing" not in stale.guardian("recover").stdout
    stale.guardian(*finding.hint.partition("guardian ")[2].split(), "--yes")
    assert (STAGING in stale.read(VALUES), stale.findings("stranded", "secret")) == (True, [])


@pytest.mark.parametrize(
    "text", ["- Old password: [secret], new password: [secret]", "- New password: [secret]"]
)
def test_an_edit_never_points_to_the_wrong_credential(stale, text):
    stale.write({FIRST: f"- Staging password: {STAGING} and live password: {PRODUCTION}\n"})
    document = stale.json("promote", FIRST)
    document["sessions"][0]["candidates"][0]["text"] = text
    stale.guardian("promote", "--apply", "-", "--yes", stdin=json.dumps(document))
    names = {value: name for name, value in values_in((stale / VALUES).read_bytes()).items()}
    assert f"password: [{names[PRODUCTION]} in" in stale.read(NOTE)
    assert f"New password: [{names[STAGING]}" not in stale.read(NOTE)


def test_a_value_repeated_in_a_description_reaches_neither_the_index_nor_a_search(plain):
    note = f"---\ndescription: Log in with {STAGING}\n---\n# Box {STAGING}\n\n- password: {STAGING}\n"
    plain.write({"MEMORY.md": "# Memory\n", "box.md": note}).guardian("reindex", "--yes")
    assert "box.md" in plain.read("MEMORY.md")
    assert STAGING not in plain.read("MEMORY.md") + plain.guardian("search", "log box").said


@pytest.mark.parametrize("together", [True, False])
def test_a_value_that_one_session_labels_is_hidden_in_the_others(stale, together):
    stale.write({FIRST: f"- Database password: {STAGING}\n"})
    if not together:
        stale.guardian("promote", FIRST, "--yes", "--delete")
    stale.write({SECOND: f"- We decided to connect with `mysql -p{STAGING}` from now on\n"})
    said = (
        stale.guardian("promote", "--format", "json").said
        + stale.guardian("promote", "-vy", "--archive").said
    )
    assert STAGING not in said
    assert [path for path, (data, _) in stale.files().items() if STAGING.encode() in data] == [VALUES]
