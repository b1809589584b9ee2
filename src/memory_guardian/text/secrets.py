"""Find credentials in text, and mask them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

MASK = "[secret]"

# A fixed start that is quick to search for, what must follow it, and its name. The last part has no upper
# bound, or the end of a long value would be left unmasked.
_TOKENS = (
    ("AKIA", r"[0-9A-Z]{16}\b", "AWS access key"),
    ("ASIA", r"[0-9A-Z]{16}\b", "AWS access key"),
    *((f"gh{kind}_", r"[A-Za-z0-9]{30,}+", "GitHub token") for kind in "pousr"),
    ("github_pat_", r"\w{40,}+", "GitHub token"),
    ("glpat-", r"[\w.-]{20,}+", "GitLab token"),
    ("sk-ant-", r"[\w-]{24,}+", "Anthropic API key"),
    ("sk-", r"(?:proj|svcacct|admin|or-v1|api|cp)-[\w-]{24,}+", "API key"),
    ("sk-", r"(?:[a-z]{2,6}-)?[A-Za-z0-9]{24,}+", "API key"),
    ("sk_", r"(?:live|test)_[A-Za-z0-9]{16,}+", "Stripe key"),
    ("rk_live_", r"[A-Za-z0-9]{16,}+", "Stripe key"),
    ("whsec_", r"[A-Za-z0-9+/=]{24,}+", "webhook secret"),
    ("sk_", r"[A-Za-z0-9_-]{28,}+", "API key"),
    ("xox", r"[abeprs]-[A-Za-z0-9-]{20,}+", "Slack token"),
    ("xapp-", r"\d-[A-Za-z0-9-]{20,}+", "Slack token"),
    ("hooks.slack.com/services/", r"[A-Za-z0-9/]{30,}+", "Slack webhook"),
    ("discord.com/api/webhooks/", r"\d{15,22}/[\w-]{40,}+", "Discord webhook"),
    ("AIza", r"[\w-]{35}", "Google API key"),
    ("GOCSPX-", r"[\w-]{24,}+", "Google client secret"),
    ("ya29.", r"[\w.-]{30,}+", "Google access token"),
    ("hf_", r"[A-Za-z0-9]{30,}+", "Hugging Face token"),
    ("npm_", r"[A-Za-z0-9]{36}", "npm token"),
    ("pypi-", r"AgE[\w-]{40,}+", "PyPI token"),
    ("SG.", r"[\w-]{16,32}\.[\w-]{32,}+", "SendGrid key"),
    ("dop_v1_", r"[a-f0-9]{64}", "DigitalOcean token"),
    ("shpat_", r"[a-fA-F0-9]{32}", "Shopify token"),
    ("sbp_", r"[a-f0-9]{40}", "Supabase token"),
    ("ntn_", r"[A-Za-z0-9]{40,}+", "Notion token"),
    ("lin_api_", r"[A-Za-z0-9]{40}", "Linear key"),
    ("xai-", r"[A-Za-z0-9]{40,}+", "xAI key"),
    ("pplx-", r"[A-Za-z0-9]{40,}+", "Perplexity key"),
    ("tvly-", r"(?:[a-z]{3,4}-)?[A-Za-z0-9]{24,}+", "Tavily key"),
    ("gsk_", r"[A-Za-z0-9]{40,}+", "Groq key"),
    ("tskey-", r"[a-z]{3,8}-[A-Za-z0-9-]{24,}+", "Tailscale key"),
    ("eyJ", r"[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,}+", "JSON web token"),
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|>){0,40}+"
    r"(?:[\w-]{1,20}: .{1,80}+\s{1,40}+){0,3}"
    r"[A-Za-z0-9+/=]{16,}+(?:(?:\s|\\n|>){1,40}+[A-Za-z0-9+/=]{16,}+)*+"
    r"(?:(?:\s|\\n|>|[A-Za-z0-9+/=]){0,100}-----END [A-Z ]{0,30}-----)?"
)
_URL_PASSWORD = r"://[^\s/:@]{0,80}:([^\s/@]{3,200})@[\w\[]"
_TELEGRAM = r":AA(?<=\d{8}:AA)[\w-]{32,}+"
_LOGIN = r"(?i)(?:log(?:ged)?[ -]?in|credentials?|account)\b.{0,120}?`[^`\s]{2,80}` ?/ ?`([^`\s]{8,80})`"
_BEARER = r"Bearer ([\w.~+/=-]{20,}+)"

_PASSWORD_WORDS = ("pass", "pwd", "contraseña", "senha", "пароль", "密码", "密碼", "パスワード")
_KEY_WORDS = ("key", "token", "secret", "密钥")
_ASSIGNED = (
    r"""(?:\s?\([^()\n]{1,30}\)| for(?: [\w.@-]{1,30}+){1,4}?)?[*_"'`\]]{0,3}"""
    r"(?:[ \t]{0,8}(?:=>|:=|[:=：|是为は])| is(?= ))(?:\*\*|__)?[ \t]{0,8}(?:\n[ \t]{0,8}(?=`))?"
    r"""(?:`([^`\s]{1,300})`|"([^"\n]{1,300})"|'([^'\n]{1,300})'"""
    r"""|(?:\*\*|[`"'](?=[!-~]{301}))?([!-~]{1,300}+))"""
)
_CLOSING = ".,;:)*`\"'|\\"
_PASSWORD = (
    r"(?i)(?:pass(?:word|wd|phrase|wort)|(?<=_)pass|(?-i:\b[Pp]ass(?=:))|pwd|"
    + "|".join(_PASSWORD_WORDS[2:])
    + ")"
    + _ASSIGNED
)
_KEY = r"(?i)(?:key|token|secret|密钥)" + _ASSIGNED
_KEY_KIND = r"(?i)(?:api|access|secret|private|auth|app|admin|master|encryption|signing|license|role)[ _-]?$"
_PLACEHOLDER = (
    r"(?i)xxxx|\*\*\*|\.\.\.|…|example|your[-_ ]|[-_]here\b|redacted|placeholder|changeme|dummy|^[<{\[(%~/]"
    r"|^\$(?-i:[A-Z_\d]+|[a-z_]+|[A-Za-z_:.]+)$|\$[{(]"
    r"|(?:process|os|import\.meta)\.env|getenv|secrets\.|^op://|^https?://|^(?:my|some"
    r"|the)?[-_]?pass(?:word)?$"
)
_IDENTIFIER = (
    r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[\w.]+[(\[].*|[\w./-]+\.[a-z]{2,4}"
)
_STATES = frozenset(
    """required optional unknown missing changed rotated removed updated expired invalid correct incorrect
    protected encrypted hashed stored configured provided enabled disabled string secret hidden masked
    unchanged pending needed default generated working failed passed undefined""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Secret:
    start: int
    end: int
    kind: str
    value: str = field(repr=False)


def find_secrets(text: str, known: Sequence[Secret] = ()) -> list[Secret]:
    """Credentials in order of position. Where two overlap, the earlier and more specific one stands."""
    found: list[Secret] = []
    repeats = (
        Secret(*match.span(), secret.kind, secret.value)
        for secret in known
        if secret.value in text
        for match in re.finditer(_standing_alone(secret.value), text)
    )
    for secret in sorted((*_candidates(text), *repeats), key=lambda secret: secret.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > found[-1].end:
            start = found[-1].start
            found[-1] = Secret(start, secret.end, found[-1].kind, text[start : secret.end])
    return found


def mask(text: str, known: Sequence[Secret] = (), stand_in: Callable[[Secret], str] = lambda _: MASK) -> str:
    """Replace every credential in `text`, and every repeat of a `known` one, whatever stands around it."""
    secrets = {secret.value: secret for secret in (*known, *find_secrets(text)) if secret.value in text}
    if not secrets:
        return text
    pattern = "|".join(map(_standing_alone, sorted(secrets, key=len, reverse=True)))
    return re.sub(pattern, lambda match: stand_in(secrets[match[0]]), text)


def _standing_alone(value: str) -> str:
    """A short value may be part of a longer word by chance."""
    return re.escape(value) if len(value) > 11 else rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])"


def _candidates(text: str) -> Iterator[Secret]:
    # One emoji makes every search of a string several times slower. This copy has the same offsets.
    narrow = text if text.isascii() else text.encode("ascii", "replace").decode()
    for start, rest, kind in _TOKENS:
        for match in _pattern(re.escape(start) + rest).finditer(narrow) if start in narrow else ():
            if not narrow[match.start() - 1 : match.start()].isalnum() and _is_token(match[0][len(start) :]):
                yield Secret(*match.span(), kind, match[0])
    for match in _pattern(_PRIVATE_KEY).finditer(text) if "PRIVATE KEY" in narrow else ():
        yield Secret(*match.span(), "private key", match[0])
    for match in _pattern(_TELEGRAM).finditer(narrow) if ":AA" in narrow else ():
        lead = narrow[max(0, match.start() - 12) : match.start()]
        first = match.start() - (len(lead) - len(lead.rstrip("0123456789")))
        yield Secret(first, match.end(), "Telegram bot token", narrow[first : match.end()])
    for match in _pattern(_URL_PASSWORD).finditer(text) if "://" in narrow and "@" in narrow else ():
        if _is_password(match[1], certain=True) and match[1].lower() not in match[0][: -len(match[1]) - 2]:
            yield Secret(*match.span(1), "password in a URL", match[1])
    for match in _pattern(_BEARER).finditer(narrow) if "Bearer " in narrow else ():
        if _is_random(match[1]):
            yield Secret(*match.span(1), "bearer token", match[1])
    for match in _pattern(_LOGIN).finditer(text) if "` / `" in narrow or "`/`" in narrow else ():
        if _is_password(match[1], certain=False) and _is_mixed(match[1]):
            yield Secret(*match.span(1), "password", match[1])
    yield from _assignments(text, narrow.lower())


def _assignments(text: str, lowered: str) -> Iterator[Secret]:
    for word in (*_PASSWORD_WORDS, *_KEY_WORDS):
        # Other scripts are searched for as written, without the first letter, which may be a capital.
        searched, skip = (lowered, 0) if word.isascii() else (text, int(word[0].islower()))
        at = searched.find(word[skip:], skip)
        while at >= 0:
            match = _pattern(_PASSWORD if word in _PASSWORD_WORDS else _KEY).match(text, at - skip)
            if match and (secret := _assigned(text, match, word)):
                yield secret
                at = secret.end
            at = searched.find(word[skip:], at + 1)


# Compiled on first use, since most runs meet few of these.
_pattern = cache(re.compile)


def _assigned(text: str, match: re.Match[str], word: str) -> Secret | None:
    group = match.lastindex or 0
    quoted, start = group < 4, match.start(group)
    value = match[group] if quoted else match[group].rstrip(_CLOSING)
    if word in _PASSWORD_WORDS:
        label = text[match.start() : start]
        alone = not text[match.end() : match.end() + 80].partition("\n")[0].strip()
        # These forms are as often about something else, such as a test that passed, so they need more proof.
        is_loose = bool(re.search(r" for |[|是为は\n]|^[Pp]ass\b", label))
        certain = (quoted or alone) and not is_loose and " is " not in label
        real, kind = _is_password(value, certain=certain) and (not is_loose or _is_mixed(value)), "password"
    else:
        before = text[max(0, match.start() - 24) : match.start()]
        named = word != "key" or bool(re.search(_KEY_KIND, before)) or re.search(r"[A-Z]_$", before)
        public = re.search(r"(?i)pub|anon|site|page|next|idempot|cache", before) or re.fullmatch(
            r"0x\w{40}", value
        )
        real, kind = bool(named) and not public and _is_random(value), "key or token"
    if not real:
        return None
    if not quoted:  # only its start was judged
        value = next(_pattern("[!-~]+").finditer(text, start))[0].rstrip(_CLOSING)
    return Secret(start, start + len(value), kind, value)


def _is_token(body: str) -> bool:
    """Not a documentation sample such as xxxx or ...EXAMPLE, and not hyphenated words."""
    if len(set(body)) < 7 or re.search(r"(?i)xxxxx|example|your[-_]|redacted|placeholder", body):
        return False
    return not re.fullmatch(r"[a-z]{1,14}\d{0,4}(?:[-_.](?:[a-z]{1,14}\d{0,4}|\d{1,4}))+", body)


def _is_random(value: str) -> bool:
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.~:-]+", value, re.ASCII) or not _is_token(value):
        return False
    if re.search(_PLACEHOLDER, value) or re.fullmatch(_IDENTIFIER, value):
        return False
    return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 3 or len(re.findall("[a-z][A-Z]", value)) >= 6


def _is_mixed(value: str) -> bool:
    """Letters with digits or symbols among them, as no word, count, path, version or hash has."""
    is_formula = re.fullmatch(r"[A-Za-z]{0,2}[\W\d]+[A-Za-z]{0,3}|[a-f\d]+|.*[/(*].*", value)
    return not is_formula and bool(re.search(r"[A-Za-z][\d!@#$%^&]|\d[A-Za-z]", value))


def _is_password(value: str, *, certain: bool) -> bool:
    """A plain word passes only where the form makes it `certain`: quoted, alone on its line or in a URL."""
    if len(value) < 6 or len(set(value)) < 4 or value.lower() in _STATES or not value.isascii():
        return False
    if re.search(_PLACEHOLDER, value) or re.fullmatch(_IDENTIFIER, value) or value.count(" ") > 4:
        return False
    if re.fullmatch(
        r"(?i)1password|bitwarden|keepass\w*|lastpass|keychain|bcrypt|argon2\w*|sha-?\d+|base64"
        r"|\d+\+?-?char\w*|\d{4}-\d\d-\d\d",
        value,
    ):
        return False
    if re.fullmatch(r"[A-Za-z][a-z]*(?:[-_/ ][A-Za-z][a-z]*)*", value):
        # Two or three words describe a password. Four or five are one.
        return certain and len(value) >= 8 and "/" not in value and len(re.split("[- ]", value)) in (1, 4, 5)
    return certain or bool(re.search(r"[\d!@#$%^&*]", value))
