import json

import pytest
from support import DECISION, DECISIONS, FIRST, SECOND, token

CREDENTIALS = "memory/permanent/credentials.env"


def suggested(ws):
    return [
        (c["text"], c["destination"])
        for s in ws.json("promote")["sessions"]
        for c in s["candidates"]
        if c["keep"]
    ]


@pytest.mark.parametrize(
    ("text", "destination"),
    [
        ("The API now runs on port 8443 behind the proxy", "outreach-infrastructure.md"),
        ("New project: Harbour, a booking service for marinas", "projects/harbour.md"),
        ("The user prefers short answers without emoji", "user-system.md"),
        ("[ ] Ask the accountant about deposits", "open-tasks.md"),
        ("我们决定以后按月开发票", "business-strategy.md"),
        ("請求は毎月まとめることにした", "business-strategy.md"),
        ("Decidimos facturar una vez al mes", "business-strategy.md"),
        ("O usuário prefere respostas curtas e diretas", "user-system.md"),
        ("Wir haben entschieden, monatlich abzurechnen", "business-strategy.md"),
        ("Урок: сначала всегда ждать резервную копию", "lessons.md"),
    ],
)
def test_each_kind_of_fact_has_its_destination(plain, text, destination):
    assert suggested(plain.write({FIRST: f"- {text}\n"})) == [
        (f"- {text}", f"memory/permanent/{destination}")
    ]


def test_the_hosts_own_text_and_a_repeat_are_not_suggested(plain):
    dream = "<!-- openclaw:dreaming:rem:start -->\n"
    dream += "- The agent decided to dream about databases\n<!-- openclaw:dreaming:rem:end -->\n"
    chat = "Conversation info (untrusted metadata):\n"
    chat += '```json\n{"message_id": "1", "sender": "a"}\n```\n\nHEARTBEAT_OK\n'
    plain.write({"memory/2026-01-01.md": f"# Day\n- {DECISION}\n# Day\n- {DECISION}\n\n{dream}\n{chat}"})
    assert suggested(plain) == [(f"- {DECISION}", DECISIONS)]
    plain.guardian("promote", "--yes")
    assert suggested(plain) == []


@pytest.fixture
def conflicting(ws):
    said = "We decided that the cache backend is {}"
    ws.commit(
        {"MEMORY.md": f"[d]({DECISIONS})\n", DECISIONS: f"- {said.format('alpha')}\n"}, date="2025-12-01"
    )
    return ws.write({FIRST: f"- {said.format('alpha')}\n", SECOND: f"- {said.format('beta')}\n"})


@pytest.mark.parametrize(
    ("answer", "mark", "left"),
    [("n", "supersedes", []), ("b", "beta", []), ("", "Unresolved conflict", ["contradiction"])],
)
def test_a_conflict_is_shown_with_dates_for_the_user_to_settle(conflicting, answer, mark, left):
    said = conflicting.guardian("promote", stdin=f"\n\n{answer}\ny\nd\n").stderr
    assert all(text in said for text in ("conflict", "Old, 2025-12-01", "New, 2026-01-02"))
    assert (conflicting.read(DECISIONS).count("alpha"), mark in conflicting.read(DECISIONS)) == (1, True)
    assert [finding.rule for finding in conflicting.findings()] == left


def test_only_the_user_drops_a_near_match(conflicting):
    assert "conflicts with" in conflicting.guardian("promote", "--yes").stdout
    assert "beta" in conflicting.read(DECISIONS)
    conflicting.guardian("undo", "--yes")
    conflicting.guardian("promote", stdin="\n\no\ny\nk\n")
    assert "beta" not in conflicting.read(DECISIONS)


def test_credentials_are_never_lost_and_never_committed(stale):
    stale.commit(
        {FIRST: f"# Keys\r\n\r\n- Deploy key: {token()}\r\n- Spare key: {token(seed=1)}\r\n- Other\r\n"}
    )
    stale.guardian("hook", "install")
    said = stale.guardian("promote", "--archive", "--commit", stdin="1\n\n\ny\ny\n").said
    assert ("rotated" in said, token() in said) == (True, False)
    assert token() in stale.read(CREDENTIALS)
    assert token(seed=1) in stale.read(CREDENTIALS)
    assert (stale / CREDENTIALS).stat().st_mode & 0o777 == 0o600
    pointers = (
        "- Deploy key: [CREDENTIAL_ in credentials.env]\n- Spare key: [CREDENTIAL_ in credentials.env]\n"
    )
    assert "Spare key: [CREDENTIAL_ in credentials.env] (from" in stale.read_unnumbered(
        "memory/permanent/credentials.md"
    )
    assert stale.read_unnumbered(
        "memory/archive/session_2026-01-01_work.md"
    ) == f"# Keys\n\n{pointers}- Other\n".replace("\n", "\r\n")
    assert stale.git("grep", token(), "HEAD", code=1) == ""
    assert stale.findings() == []
    stale.guardian("recover", "--to", "HEAD~2", "--yes")
    assert token() in stale.read(CREDENTIALS)
    assert stale.git("check-ignore", CREDENTIALS) == CREDENTIALS


def test_a_tracked_credentials_file_is_refused(stale):
    stale.commit({CREDENTIALS: "# mine\n"})
    before = stale.write({FIRST: token()}).state()
    assert "git rm --cached" in stale.guardian("promote", "--yes", "--delete", code=2).stderr
    assert stale.state() == before


def test_an_agent_edits_the_json_and_hands_it_back(stale):
    before = stale.write({SECOND: f"- Key {token()}\n"}).state()
    document = stale.json("promote")
    assert stale.state() == before
    lead_in, decision, noise = document["sessions"][0]["candidates"]
    assert (
        {"line", "end_line", "heading", "text", "category", "score", "keep", "destination"} <= set(noise),
        lead_in["keep"],
    ) == (True, False)
    decision["category"] = "lesson"
    noise |= {
        "keep": True,
        "text": "- The dashboard is quiet in January",
        "destination": "memory/permanent/seasons.md",
    }
    document["sessions"][1]["candidates"][0]["text"] = "- The deploy key is [secret]"
    stale.guardian("promote", "--apply", "-", "--yes", "--delete", stdin=json.dumps(document))
    assert DECISION in stale.read("memory/permanent/lessons.md")
    assert "quiet in January" in stale.read("memory/permanent/seasons.md")
    assert "The deploy key is [CREDENTIAL_" in stale.read("memory/permanent/credentials.md")


@pytest.mark.parametrize(
    ("session", "candidate", "cause"),
    [
        ({"sha256": "0" * 64}, {}, "has changed"),
        ({"path": "MEMORY.md"}, {}, "not a readable session"),
        ({"candidates": None}, {}, "must be a list"),
        *(
            ({}, {"destination": path}, "outside")
            for path in ("../x.md", "/tmp/x.md", "MEMORY.md", "memory/permanent/../x.md", CREDENTIALS)
        ),
        ({}, {"keep": "yes"}, "true or false"),
        ({}, {"category": "gossip"}, "gossip"),
        ({}, {"line": 99}, "no block"),
    ],
)
def test_a_bad_document_is_refused_with_its_cause(stale, session, candidate, cause):
    before, document = stale.state(), stale.json("promote")
    document["sessions"][0]["candidates"][1] |= candidate
    document["sessions"][0] |= session
    assert (
        cause
        in stale.guardian(
            "promote", "--apply", "-", "--yes", "--delete", stdin=json.dumps(document), code=2
        ).stderr
    )
    assert stale.state() == before


@pytest.mark.parametrize("text", ["", "{", "[]", '{"schema": 2}', "[" * 100_000], ids=range(5))
def test_malformed_input_is_exit_2(stale, text):
    assert "stdin" in stale.guardian("promote", "--apply", "-", "--yes", stdin=text, code=2).stderr


def test_the_same_words_under_another_lead_in_are_another_fact(plain):
    leads = ("Allowed in staging:", "Forbidden in production:")
    logs = {path: f"{lead}\n- {DECISION}\n" for path, lead in zip((FIRST, SECOND), leads, strict=True)}
    plain.write(logs).guardian("promote", "--delete", "--yes")
    assert all(lead in plain.read(DECISIONS) for lead in leads)
