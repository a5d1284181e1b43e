"""Filling in a login form as a browser without scripts would."""

from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import urlencode

from lxml.etree import _Element

from openceres.crawl.http.credentials import LoginForm
from openceres.page.document import Page

_NOT_SENT = ("submit", "button", "image", "reset", "file")


class Submission(NamedTuple):
    url: str
    body: bytes


def submission_of(page: Page, login: LoginForm, encoding: str) -> Submission | None:
    """None unless the page has a form with these fields that is sent by POST. Hidden fields keep their values."""
    forms = [form for form in page.root.iter("form") if login.values.keys() <= _names(_fields(form))]
    # A form for signing up has the same fields, and more.
    form = min(forms, key=lambda own: len(field_names(own)), default=None)
    if form is None or form.get("method", "").lower() != "post":
        return None
    pairs = []
    for field in _fields(form):
        given = next((own for own in (field.get("name"), field.get("id")) if own in login.values), None)
        if not field.get("name"):
            if given:
                return None
        elif (value := login.typed_into(given, _type(field) == "password") if given else _preset(field)) is not None:
            pairs.append((field.get("name", ""), value))
    buttons = [own for own in form.iter("button", "input") if _type(own) == "submit"]
    pairs += [(own.get("name", ""), own.get("value", "")) for own in buttons[:1] if own.get("name")]
    body = urlencode(pairs, encoding=encoding, errors="xmlcharrefreplace").encode()
    return Submission(page.resolve(form.get("action") or page.url or ""), body)


def field_names(outer: _Element) -> list[str]:
    """Those that a person fills in."""
    shown = (own for own in _fields(outer) if _type(own) != "hidden")
    return list(dict.fromkeys(filter(None, (own.get("name") or own.get("id") for own in shown))))


def _fields(outer: _Element) -> list[_Element]:
    fields = outer.iter("input", "select", "textarea")
    return [own for own in fields if _type(own) not in _NOT_SENT and own.get("disabled") is None]


def _names(fields: Collection[_Element]) -> set[str | None]:
    return {own.get(key) for own in fields for key in ("name", "id")}


def _type(field: _Element) -> str:
    return field.get("type", "submit" if field.tag == "button" else "text").lower()


def _preset(field: _Element) -> str | None:
    if field.tag == "select":
        options = field.findall(".//option[@selected]") or field.findall(".//option")
        return options[0].get("value", options[0].text or "") if options else None
    if _type(field) in ("checkbox", "radio"):
        return None if field.get("checked") is None else field.get("value", "on")
    return field.get("value", field.text or "")
