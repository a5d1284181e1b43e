"""Fills the templates. Everything is escaped, so page text stays text, and a page needs no other file."""

import base64
import hashlib
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from openceres.report.outline import COLOURS
from openceres.store.base import utc_now

_UNITS = (("day", timedelta(days=1)), ("hour", timedelta(hours=1)), ("minute", timedelta(minutes=1)))


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def render_message(title: str, text: str, href: str | None = None, action: str = "", leaves_frame: bool = False) -> str:
    return render("message.html", title=title, text=text, href=href, action=action, leaves_frame=leaves_frame)


@cache
def content_policy() -> str:
    """Allows the views' own script and frames, and nothing from another host. Frames of stored pages inherit it."""
    digest = base64.b64encode(hashlib.sha256(_asset("views.js").encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:; "
        "frame-src 'self' data:; form-action 'self'; base-uri 'none'"
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        style=_asset("views.css"), script=_asset("views.js"), policy=content_policy(), outline_colours=COLOURS
    )
    environment.filters.update(
        number=_number,
        plural=_plural,
        seconds=_seconds,
        moment=_moment,
        ago=_ago,
        trend_points=_trend_points,
        value_condition=_value_condition,
        cell=_cell,
    )
    return environment


def _asset(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if abs(value) >= 100 or float(value).is_integer() else f"{value:.3g}"


def _cell(value: object) -> str:
    if isinstance(value, list):
        return " | ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:,.15g}" if isinstance(value, float) else str(value)


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _value_condition(pattern: str) -> str:
    """The views write a dropped value as a regular expression that matches only itself."""
    if re.fullmatch(r"(?:[^.^$*+?{}\[\]\\|()]|\\\W)*", pattern):
        return "where it is “{}”".format(re.sub(r"\\(.)", r"\1", pattern))
    return f"where it matches /{pattern}/"


def _seconds(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _moment(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def _ago(moment: datetime) -> str:
    age = utc_now() - moment
    length = next((_plural(abs(age) // span, unit) for unit, span in _UNITS if abs(age) >= span), None)
    return "just now" if length is None else f"{length} ago" if age > timedelta() else f"in {length}"


def _trend_points(values: Sequence[int], width: int, height: int) -> list[tuple[float, float]]:
    """The scale spans at least a fifth of the largest value, so that a small change looks small."""
    low, high = min(values), max(values)
    span, middle = max(high - low, high / 5, 1), (high + low) / 2
    step = width / max(len(values) - 1, 1)
    return [
        (round(width - step * (len(values) - 1 - position), 1), round(height * (0.5 - (value - middle) / span), 1))
        for position, value in enumerate(values)
    ]
