import string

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
SECRETS = [
    *(
        ("{}", token(prefix, length))
        for prefix, length in (("ghp_", 36), ("sk-ant-api03-", 90), ("sk-proj-", 60), ("sk-", 48))
    ),
    *(
        ("{}", token(prefix, length))
        for prefix, length in (
            ("xoxb-", 40),
            ("AIza", 35),
            ("sk_live_", 24),
            ("hf_", 34),
            ("123456789:AA", 33),
        )
    ),
    ("{}", token("AKIA", 16, string.ascii_uppercase + "234567")),
    ("密钥是{}。", token()),
    ("{}", KEY),
    *(
        (form, PASSWORD)
        for form in (
            "password: {}",
            "- **Password:** `{}`",
            "DB_PASSWORD={}",
            "Пароль: {}",
            "密码：{}",
            "The password is {}.",
            "Password for the router: {}",
            "| password | {} |",
            "user: admin, pass: {}",
            "服务器的密码是{}",
            "管理画面のパスワードは {} です",
            "Logged in as `ops@example.org` / `{}`",
        )
    ),
    ("postgres://app:{}@db.internal/app", token("", 14)),
    ('"api_key": "{}"', token("", 32, "0123456789abcdef")),
    ("Authorization: Bearer {}", token("", 40)),
]


@pytest.mark.parametrize(("form", "value"), SECRETS, ids=range(len(SECRETS)))
def test_a_credential_is_found_on_its_line(plain, form, value):
    (finding,) = plain.write({LOG: f"# Log\n\n{form.format(value)}\n"}).findings()
    assert (finding.rule, finding.severity, finding.line) == ("secret", "error", 3)
    assert value not in repr(finding)


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000",
        "the risk-assessment-and-mitigation-planning-document and sk-learn-based-classifier-pipeline",
        "The key is read from OPENAI_API_KEY",
        *(
            "password: $DB_PASSWORD",
            "password: <your password>",
            "password: DB_PASSWORD",
            "password: ********",
        ),
        *("Password: stored in the vault", "password: required", "api_key: your-api-key-goes-here"),
        *("token = os.environ['TOKEN']", "postgres://user:password@localhost/db", "ghp_" + "x" * 36),
        *("Password: case-sensitive", "Password: same-as-staging", "Password: Bitwarden", "pass: fa5e6c6"),
        *(
            "| Commit | PASS | fa5e6c6 |",
            "| password | varchar(255) |",
            "Password for staging: ask the owner",
        ),
        *("max_tokens: 4096", "Tests pass: 112/112", "AKIA" + "IOSFODNN7EXAMPLE"),
    ],
)
def test_lookalikes_pass(plain, text):
    assert plain.write({LOG: f"- {text}\n"}).findings() == []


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
