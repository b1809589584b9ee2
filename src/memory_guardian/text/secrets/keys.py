"""Find keys and tokens with no known format: random values that follow a label such as "API key"."""

from collections.abc import Iterator

from memory_guardian.text.secrets.values import Secret, compiled, is_random

#: A fast filter: a line without one of these words has no key label. Only ASCII text is lower-cased for the
#: search, so Cyrillic words omit their first letter, which may be a capital.
KEY_WORDS = (
    *("key", "token", "secret", "bearer", "api", "authorization", "clave", "chave", "ssel", "credential"),
    *("люч", "окен", "екрет", "密钥", "密鑰", "秘钥", "金鑰", "令牌", "授权码", "キー", "トークン"),
)
_KIND = r"api|access|secret|private|auth|app|admin|master|encryption|signing|license|role|service|bot"
KEY_LABEL = (
    rf"(?i:(?:{_KIND})[ _-]?(?:keys?|schlüssel)|token(?!s|iz)|secret|bearer|authorization: basic"
    r"|\bcredential\b"
    r"|(?:clave|chave)(?: d[ae])? (?:api|secreta)|ключ|токен|секрет)"
    r"|[A-Z]_KEY|[?&]key(?==)|\b[A-Z][A-Za-z\d]{2,20}[ _](?:[Kk]ey|KEY)\b|\bAPI(?=\W{0,3}[:：=])"
    r"|密[钥鑰]|秘钥|金鑰|令牌|授权码|API ?キー|トークン"
)
#: One of these next to the label means that the value is public, or is only an identifier.
_NOT_SECRET = (
    r"(?i)pub|anon|site|page|next|idempot|cache|primary|foreign|session[ _]?key|dedup|ssh|gpg|pgp|host[ _]key"
    r"|(?:\b|_)(?:ids?|ca|pr|doc|node|obj|wiki|file|folder|sheet|commit|sha\d*|hash|name|at|in|see"
    r"|url)(?:\b|_)"
    r"|(?-i:[a-z]I[dD]\b)|address|mint|contract|fingerprint|wallet|公钥|地址|合约|文档|文件|表格"
)
#: Services whose keys are plain hexadecimal, and are often labelled only with the service's name.
_VENDORS = (
    r"(?i)\b(?:open ?weather(?:map)?|weatherapi|eleven ?labs|mistral|cohere|deepgram|assembly ?ai"
    r"|twilio|serp ?api"
    r"|serper|news ?api|finnhub|datadog|algolia|mailgun|together(?: ?ai)?|etherscan"
    r"|hunter(?:\.io)?|tmdb|trello"
    r"|scraper ?api|tushare|amap|rapid ?api|fred|last\.?fm|pagerduty|bitly|zhipu|pexels|virustotal"
    r"|shodan)\W{1,8}$"
)
_VALUE = r"(?<![A-Za-z\d_+/.~-])[A-Za-z\d_+/.~-]{16,}+={0,2}"
_HEX = r"(?<![\w/.-])[\da-f]{32,}+(?![\w/-])"
#: How far back a label may stand, and how many words may come between.
_REACH, _MOST_WORDS = 100, 4


def keys_on(line: str, offset: int) -> Iterator[Secret]:
    """The labelled keys on a line that starts at this offset."""
    for match in compiled(_VALUE).finditer(line):
        value = match[0].rstrip(".")
        if is_key(value) and _is_labelled(line[max(0, match.start() - _REACH) : match.start()], value):
            yield Secret(offset + match.start(), offset + match.start() + len(value), "key or token", value)


def after_vendors(narrow: str) -> Iterator[Secret]:
    """Long hexadecimal values that stand right after a vendor's name."""
    for match in compiled(_HEX).finditer(narrow):
        if compiled(_VENDORS).search(narrow[max(0, match.start() - 30) : match.start()]) and is_random(
            match[0]
        ):
            yield Secret(*match.span(), "key or token", match[0])


def is_key(value: str) -> bool:
    """Return whether the value looks random, and is not a wallet address or a file name."""
    is_address = value.startswith("0x") and len(value) == len("0x") + 40
    return (
        not is_address
        and not compiled(r".*\.[a-z]{2,5}|[\w.-]*\.[a-z]{2,4}/.*").fullmatch(value)
        and is_random(value)
    )


def names_a_key(label: str) -> bool:
    """Return whether a table header, or the text before a value, labels it as a secret key."""
    return bool(compiled(KEY_LABEL).search(label)) and not compiled(_NOT_SECRET).search(label)


def _is_labelled(before: str, value: str) -> bool:
    labels = list(compiled(KEY_LABEL).finditer(before))
    if not labels:
        return False
    between = before[labels[-1].end() :]
    qualifier = compiled(r"[\w-]{0,24} ?$").search(before[: labels[-1].start()])
    if not names_a_key(before[qualifier.start() if qualifier else 0 :]):
        return False
    words = compiled(r"[^\W_]{1,30}").findall(between)
    # After other words, a value that looks like a commit or an id most likely is one.
    is_an_id = compiled(r"[\da-f]{40}|[\da-f]{8}-[\da-f-]{27}").fullmatch(value)
    is_another_matter = compiled(r"[.;,。，；/→] |://|[。，；]|\|.*\|").search(between) or (
        words and is_an_id
    )
    is_introduced = not words or compiled(
        r"""(?:[:=：|`"'是为為は]|\b(?:is|to|es|é|ist))[\s*`"']{0,8}$"""
    ).search(between)
    return bool(is_introduced) and len(words) <= _MOST_WORDS and not is_another_matter
