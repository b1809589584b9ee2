"""What must not travel with moved text: a credential's value, and the text of a note that git ignores."""

import re
import string

import pytest
from support import DECISION, LOG, bullets, fixed, log, token

from memory_guardian.text.secrets import mask


def test_a_short_password_right_after_its_option_is_masked():
    assert mask(f"mysql -uroot -p{token('Xk9', 6)} shop") == "mysql -uroot -p[secret] shop"


def test_a_key_that_spans_two_blocks_is_not_promoted_in_clear(ws):
    body = token("", 64, string.ascii_letters + string.digits + "+/")
    armour = "-----{} PGP PRIVATE KEY BLOCK-----".format
    key = f"{armour('BEGIN')}\n\n{body}\n{armour('END')}\n"
    ws.commit({"MEMORY.md": "# M\n"})
    ws.write({"memory/2026-01-01.md": f"- {DECISION}\n\nThe signing key:\n{key}"})
    said = ws.guardian("promote", "--delete", "--yes", "--commit").said
    assert body not in said + ws.git("log", "-p")
    assert body in ws.read("memory/permanent/credentials.env")


def test_a_false_alarm_stays_in_an_archived_log(plain):
    line = f"- Sample {token()} <!-- guardian-ignore: secret -->\n"
    plain.write({"MEMORY.md": "# M\n", "memory/2026-01-01.md": line}).guardian(
        "promote", "--archive", "--yes"
    )
    assert [note.read_text() for note in (plain / "memory/archive").rglob("2026-01-01.md")] == [line]


def test_old_text_of_an_ignored_note_is_restored_to_an_ignored_one(ws):
    ws.commit({"MEMORY.md": "# M\n", LOG: log("A"), ".gitignore": "health.md\n"})
    ws.write({"memory/health.md": bullets("private", 12)}).guardian("snapshot")
    ws.write({"memory/health.md": "- Other\n"}).guardian("snapshot")
    ws.guardian("--today", "2099-01-01", "recover", "--lost", "--yes")
    assert bullets("private", 12) in ws.read("memory/health-restored.md")
    assert "restored" not in ws.git("status", "--short", "-uall")


def test_hermess_surplus_is_ignored_like_its_source_and_a_long_repeat_collapses(ws):
    entries = [bullets(number, 2).strip() for number in (*range(20), 0)]
    ws.commit({"memories/MEMORY.md": "x", ".gitignore": "USER.md\n"})
    ws.write({"memories/USER.md": "\n§\n".join(entries)}).guardian("fix", "--yes")
    assert ws.git("check-ignore", "memories/user-more.md")


def test_no_fix_moves_tracked_text_to_where_git_ignores_it(ws):
    ws.commit({"MEMORY.md": "# M\n", "memory/2026-01-01.md": log("A"), ".gitignore": "archive/\n"})
    before = ws.files()
    assert ("git ignores memory/archive/" in ws.guardian("fix", "--yes").stdout, ws.files()) == (True, before)
    assert "no clone will have them" in ws.guardian("promote", "--archive", "--dry-run").stdout


def test_the_credentials_file_is_known_even_where_the_settings_exclude_it(ws):
    ws.commit({"MEMORY.md": "# M\n", ".guardian.yaml": 'paths: {exclude: ["*.env"]}\n'})
    for seed in (1, 2):
        ws.write({LOG: f"- Key {token(seed=seed)}\n"}).guardian("fix", "--yes")
    assert ws.findings("secret", "stranded") == []


@pytest.mark.parametrize(
    "line", ["- **Password**: `{}`", 'password = "{}"', "| Password | {} |", "mysql -uroot -p{} shop"]
)
def test_a_pointer_is_never_taken_for_a_value(line):
    after = fixed({"MEMORY.md": line.format(token("Xk9", 7)) + "\n"}, "secret")
    assert re.sub(r"\[CREDENTIAL_\d+ in credentials.env\]", "{}", after["MEMORY.md"]) == line + "\n"
