import pytest
from support import LOG, token

PASSWORD = token("", 11) + "7!"
KEY = "\n".join(
    [
        "-----BEGIN RSA " + "PRIVATE KEY-----",
        token("", 64),
        token("", 64, seed=1),
        "-----END RSA " + "PRIVATE KEY-----",
    ]
)


def test_an_ignored_note_warns_and_a_comment_allows_one_line(ws):
    ws.write(
        {
            ".gitignore": "private.md\n",
            "memory/private.md": token(),
            LOG: f"{token()} <!-- guardian-ignore: secret -->\n{token(seed=1)}\n",
        }
    )
    assert [(f.path, f.line, f.severity) for f in ws.findings("secret")] == [
        (LOG, 2, "error"),
        ("memory/private.md", 1, "warning"),
    ]


@pytest.mark.parametrize(
    "command",
    [
        *(f"check -v --format {form}" for form in ("text", "json", "sarif")),
        *(
            "recover -v",
            "recover --format json",
            "recover --lost --dry-run -v",
            "recover --to HEAD~1 --dry-run -v",
        ),
        *(
            "promote --format json",
            "promote --dry-run --archive -v",
            "search deploy",
            "graph",
            "graph --format cypher",
        ),
    ],
)
def test_no_output_shows_a_value(ws, command):
    text = f"# Deploy {token()}\n\n## With {token()}\n\n"
    text += f"- We decided to deploy every service with the key {token()} for now\n"
    text += f"- password: {PASSWORD}\n- Deploy with {PASSWORD} today\n\n{KEY}\n"
    ws.commit(
        {
            "MEMORY.md": text,
            "memory/2026-01-01.md": text,
            "memory/gone.md": text + "\nOne thing.\n\nA second matter.\n",
        }
    )
    ws.commit({"memory/gone.md": None}, f"Drop {token()}")
    said = ws.guardian(*command.split(), code=None).said
    assert said
    assert not [value for value in (token()[4:16], PASSWORD, token("", 64)[:20]) if value in said]


@pytest.mark.parametrize("name", [".env.local", "a.jsonl", "a.TXT", "a.md.bak", "noending"])
def test_every_text_file_is_read(plain, name):
    assert plain.write({LOG: "x\n", f"memory/{name}": f"{token()}\n"}).places("secret") == [
        (f"memory/{name}", 1)
    ]


def test_a_file_that_is_too_large_is_named_and_a_token_in_a_name_is_not_printed(plain):
    plain.write(
        {
            ".guardian.yaml": "limits: {file_mb: 0.001}\n",
            LOG: "x\n",
            "memory/a.json": "1" * 2000,
            f"memory/{token()}.md": "x\n",
        }
    )
    said = plain.guardian("check", "--format", "sarif", code=1).stdout
    assert ("not searched for credentials" in said, "file's name" in said, token()[4:] in said) == (
        True,
        True,
        False,
    )


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_known_value_stops_a_commit_and_is_masked_where_nothing_labels_it(hooked, is_saved):
    hooked.commit({"memory/box.md": f"- Router password: {PASSWORD}\n"})
    if is_saved:
        hooked.guardian("fix", "--select", "secret", "--yes", "--commit")
    hooked.stage({"memory/day.md": f"# Day\n\n- Logged in to the router with {PASSWORD} today\n"})
    said = (
        hooked.try_commit(code=1).said
        + hooked.guardian("search", "router").said
        + hooked.guardian("log", "-v").said
    )
    assert ("memory/day.md:3" in said, PASSWORD in said) == (True, False)
