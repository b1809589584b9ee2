"""Passwords as people write them in notes: after a label, after a login, or as a command's argument."""

import re
from collections.abc import Iterator

from memory_guardian.text.secrets.values import Secret, compiled, is_mixed, is_password

#: A fast filter: a line without one of these words has no password. Only ASCII text is lower-cased for the
#: search, so Cyrillic words omit their first letter, which may be a capital.
PASSWORD_WORDS = (
    *(
        "pass",
        "pwd",
        "pw:",
        "contrase",
        "senha",
        "kennwort",
        "mot de passe",
        "ароль",
        "密码",
        "密碼",
        "口令",
        "パスワード",
    ),
    *(" / ", "`/`", "mysql", "curl", "redis-cli"),
)
PASSWORD_LABEL = (
    r"(?i:pass(?:word|wd|phrase|wort)|(?<=_)pass|\b(?-i:[Pp]ass|pw|PW)(?=\W{0,2}:)"
    r"|pwd|contraseña|senha|kennwort"
    r"|mot de passe|пароль|密[码碼]|口令|パスワード)"
)
_SIGN = r"[ \t]{0,8}(?:=>|:=|[:=：])"
#: These separators are common in ordinary text too, so a value after one needs more evidence.
_LOOSE_SIGN = r"[ \t]{0,8}[|是为為は]| (?:is|to|es|é|ist|—|–|-|→)(?= )| (?=`)"
_ASSIGNED = (
    r"(?:\s?\([^()\n]{1,30}\))?(?P<between>(?: [\w.@'-]{1,30}+){1,5}?|[\u3040-\u9fff]{1,8}?)??"
    rf"""[*_"'`\]]{{0,3}}(?:{_SIGN}|(?P<loose>{_LOOSE_SIGN}))"""
    r"(?:\*\*|__)?[ \t]{0,8}(?P<below>\n[ \t]{0,8}(?=`))?"
)
_QUOTED = r"""`(?P<code>[^`\s]{1,300})`|"(?P<double>[^"\n]{1,300})"|'(?P<single>[^'\n]{1,300})'"""
_BARE = r"""(?:\*\*|[`"'](?=[!-~]{301}))?(?P<bare>[!-~]++)"""
_VALUE = f"(?:{_QUOTED}|{_BARE})"
_LOGIN = (
    r"(?i:\b(?:ssh|s?ftp|rdp|log(?:ged)?[ -]?in|creds|credentials?|account|admin|user(?:name)?"
    r"|auth|usu[aá]rio|zugang|benutzer|логин|доступ)\b|[账帐帳]号|[账帐帳]號|登录|用户名|ログイン)"
)
_PAIR = (
    rf"""(?:{_LOGIN}[^\n/]{{0,80}}?[\w@.-]{{2}}|\w@[\w-]{{1,60}}\.[a-z.]{{2,12}})"""
    rf"(?:`? / |`/(?=`)){_VALUE}(?! ?/)"
)
_ARGUMENT = (
    r"(?:--pass(?:word|wd)?[ =]|sshpass -p ?|mysql\w{0,10} [^\n|;]{0,120}?(?<= )-p"
    r"|redis-cli [^\n|;]{0,120}?-a "
    rf"""|curl [^\n|;]{{0,200}}?(?:-u|--user) ["']?[\w.@-]{{1,60}}:)(?!-){_VALUE}"""
)
_CLOSING = ".,;:)*`\"'|\\"
_SHORTEST_UNLABELLED, _LONGEST_JUDGED = 8, 300


def passwords_on(text: str, start: int, end: int) -> Iterator[Secret]:
    """The passwords whose label is on the line between these offsets. The value may be on the next."""
    for label in compiled(PASSWORD_LABEL).finditer(text, start, end):
        if match := compiled(_ASSIGNED + _VALUE).match(text, label.end()):
            secret = _value_of(match)
            is_loose = (
                match["between"] or match["loose"] or match["below"] or label[0].lower() in ("pass", "pw")
            )
            is_alone = not text[match.end() : match.end() + 80].partition("\n")[0].strip()
            is_certain = (is_alone or not match["bare"]) and not is_loose
            value = secret.value[:_LONGEST_JUDGED]
            if is_password(value, is_certain=is_certain) and (not is_loose or is_mixed(value)):
                yield secret
    line = text[start:end]
    forms = (_PAIR, " / " in line or "`/`" in line), (_ARGUMENT, " -" in line)
    for match in (
        m for form, is_possible in forms if is_possible for m in compiled(form).finditer(text, start, end)
    ):
        if is_plausible((secret := _value_of(match)).value):
            yield secret


def is_plausible(value: str) -> bool:
    """Return whether a value looks enough like a password to count without a label directly before it."""
    value = value[:_LONGEST_JUDGED]
    return len(value) >= _SHORTEST_UNLABELLED and is_password(value, is_certain=False) and is_mixed(value)


def _value_of(match: re.Match[str]) -> Secret:
    group = next(name for name in ("code", "double", "single", "bare") if match[name])
    value = match[group].rstrip(_CLOSING) if group == "bare" else match[group]
    return Secret(match.start(group), match.start(group) + len(value), "password", value)
