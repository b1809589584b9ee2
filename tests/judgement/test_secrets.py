"""What is taken for a credential, and what only looks like one."""

import random
import string

import pytest
from support import fixed, found, made_up, token

from memory_guardian.text.secrets import find_secrets, mask
from memory_guardian.text.secrets.shapes import provider_table

RANDOM = token("", 32)


@pytest.mark.parametrize("label", ["api_key", "Access token", "CLIENT_SECRET", "SUPABASE_SERVICE_KEY"])
def test_a_random_value_under_a_private_label_is_a_secret(label):
    assert [secret.value for secret in find_secrets(f"{label}: {RANDOM}")] == [RANDOM]


@pytest.mark.parametrize(
    "label", ["PUBLIC_KEY", "SUPABASE_ANON_KEY", "RECAPTCHA_SITE_KEY", "next_page_token"]
)
def test_the_same_value_under_a_public_label_is_none(label):
    assert find_secrets(f"{label}: {RANDOM}") == []


def test_a_heading_labels_the_named_values_under_it():
    text = f"### API Keys\n- Weather: `{RANDOM}`\n- Folder id: {token('', 32, seed=1)}\n\n## Orders\n"
    assert [secret.value for secret in find_secrets(f"{text}- Last: {token('', 32, seed=2)}\n")] == [RANDOM]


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
            "SSH: root / {}",
            "账号: admin / {}",
            "ops@example.org / {}",
            "La contraseña del router es {}",
            "Senha do banco: {}",
            "Passwort für den Server: {}",
            "Пароль от сервера: {}",
            "Changed the password to {} today",
            "Ran `mysql -u root -p{} shop`",
            "sshpass -p '{}' ssh box",
            "curl -u admin:{} https://example.org",
            "| Host | Password |\n|---|---|\n| box | {} |",
            "Logged in as `ops@example.org` / `{}`",
        )
    ),
    ("postgres://app:{}@db.internal/app", token("", 14)),
    ('"api_key": "{}"', token("", 32, "0123456789abcdef")),
    *(
        (form, token("", 32, "0123456789abcdef"))
        for form in (
            "OpenWeather: {}",
            "Brave key for the search tool: `{}`",
            "Токен бота: {}",
            "高德密钥为{}",
            "deploy --api-key {}",
            "| Service | API key |\n|---|---|\n| Maps | `{}` |",
        )
    ),
    ("DISCORD_BOT_TOKEN={}", ".".join(token("a", size) for size in (23, 5, 37))),
    ("Authorization: Bearer {}", token("", 40)),
]


@pytest.mark.parametrize(("form", "value"), SECRETS, ids=range(len(SECRETS)))
def test_a_credential_is_found_whole(form, value):
    assert [secret.value for secret in find_secrets(f"# Log\n\n{form.format(value)}\n")] == [value]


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
        *(
            "Account: ops / billing-2026",
            "Token refresh fixed in commit " + token("", 40, "0123456789abcdef"),
        ),
        *("The password rules are in docs/v2-auth.md", "Primary key: " + token("", 32)),
        *("max_tokens: 4096", "Tests pass: 112/112", "AKIA" + "IOSFODNN7EXAMPLE"),
    ],
)
def test_lookalikes_pass(text):
    assert find_secrets(f"- {text}\n") == []


PROVIDERS = [row.split("\t") for row in provider_table().splitlines()[1:]]
PLACES = ("We use {} now.", "Key: `{}`", "| a | {} |", "\x1b[32m{}\x1b[0m", '"done\\n{}"', "?q=t%3D{}")


@pytest.mark.parametrize("samples", [row[3] for row in PROVIDERS], ids=[row[0] for row in PROVIDERS])
def test_each_providers_tokens_are_found_wherever_they_stand(samples):
    chance = random.Random(samples)
    values = [made_up(chance.choice(samples.split()), chance) for _ in range(200)]
    for place in PLACES:
        masked = mask_each("\n".join(map(place.format, values)))
        assert [value for value in values if value[-16:] in masked or value[8:24] in masked] == []


def mask_each(text):
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + text[secret.end :]
    return text


def test_a_token_is_found_behind_markdown_escapes():
    assert mask("see " + token().replace("_", "\\_")) == "see [secret]"


def test_a_value_that_one_note_labels_is_found_and_moved_in_every_text_file():
    files = {
        "a.md": f"password: {PASSWORD}\n",
        "b.md": f"Tried {PASSWORD} twice\n",
        "memory/chat.log": f"> {PASSWORD}\n",
    }
    assert [finding.path for finding in found(files, "secret")] == list(files)
    assert [path for path, text in fixed(files, "secret").items() if PASSWORD in text] == [
        "permanent/credentials.env"
    ]
