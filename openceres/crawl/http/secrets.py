"""Which values are secret, and taking them out of what is stored."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from html.entities import html5
from urllib.parse import unquote

# Shorter values, such as `en` or `true`, are ordinary words on a page.
_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(
    r"sess|sid(?![a-z])|token|auth(?!or(?!i[sz]))|[cx]srf|jwt|log(?:in|ged)|remember|pass|pwd|secret|key(?!word)|sign",
    re.IGNORECASE,
)
_WORDS = re.compile(r"(?:[A-Z]{1,20}|(?:[A-Z]?[a-z]{2,20}+){1,3})\d{0,4}|.*[^\0-\x7f].*")
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}", re.IGNORECASE)
_SHORT_CODE = 5


def is_credential(name: str, value: str) -> bool:
    """Whether a cookie or header says who the visitor is, and not what they prefer, such as a branch or a currency."""
    return _SECRET_NAME.search(name) is not None or not _is_readable(unquote(value))


def _is_readable(value: str) -> bool:
    """Words and a few short codes are readable, as in a place, a postal code or a date. A random token is not."""
    codes = [part for part in re.findall(r"[^\W_]+", value) if not _WORDS.fullmatch(part)]
    return len(codes) <= 3 and sum(map(len, codes)) <= 9 and _are_short(codes) and not _UNPRONOUNCEABLE.search(value)


def _are_short(codes: Iterable[str]) -> bool:
    return all(len(code) <= _SHORT_CODE for code in codes)


def patterns_of(secrets: Iterable[str]) -> tuple[re.Pattern[bytes], ...]:
    """Each matches one secret, however a URL, HTML, JSON or a script escapes it. The longest come first."""
    forms = {form.strip('"') for secret in secrets for form in (secret, unquote(secret, errors="backslashreplace"))}
    long_enough = (form for form in forms if len(form) >= _SHORTEST_SECRET)
    return tuple(re.compile(_escaped(form).encode()) for form in sorted(long_enough, key=len, reverse=True))


def _escaped(secret: str) -> str:
    # Many encoders leave out base64's padding.
    return "".join(map(_spellings, secret.rstrip("="))) + f"{_spellings('=')}{{0,{secret[-2:].count('=')}}}"


@cache
def _spellings(character: str) -> str:
    """Escapes may be nested, as when JSON stands in an attribute."""
    if character.isalnum():
        return character
    code, names = ord(character), "".join(f"|{name}" for name in _entity_names()[character])
    ampersand = r"(?:&|\\+u0026)(?:amp;)*"
    forms = [rf"(?i:%(?:25)*{code:02x}|{ampersand}(?:#0*{code};|#x0*{code:x};{names})|\\+(?:u00|x)?{code:02x})"]
    forms += [r"\\*" + re.escape(character), *([r"\+"] if character == " " else ())]
    return f"(?:{'|'.join(forms)})"


@cache
def _entity_names() -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, text in html5.items():
        if name.endswith(";"):
            names[text].append(name)
    return names
