"""Features from the English words that furniture uses and facts rarely do. On a site in another language all are 0."""

import re
from functools import lru_cache
from statistics import fmean

from openceres.extract.full.features.context import PageContext
from openceres.extract.full.layout import Layout, in_link
from openceres.extract.full.readings import Reading

CALLS = """add ask browse buy call check click compare discover download explore find follow get go join learn log
    post read register search see select send share shop show sign start submit subscribe tell try view visit watch
    write""".split()  # noqa: SIM905
READER = ["you", "your", "we", "our", "us", "my", "me", "please"]
ELSEWHERE = """advertisement ads also articles blog comments featured forum latest links more nearby news newsletter
    photos popular recent recently recommended related similar sponsored stories tools top trending videos
    """.split()  # noqa: SIM905

_CALL = re.compile(rf"(?:{'|'.join(CALLS)})\b(?! (?:date|time|count|type|size|code|name|number)\b)", re.IGNORECASE)
_READER = re.compile(rf"\b(?:{'|'.join(READER)})\b(?<!(?-i:US))", re.IGNORECASE)
_ELSEWHERE = re.compile(rf"\b(?:{'|'.join(ELSEWHERE)})\b", re.IGNORECASE)
_FEWEST_CUES = 3


def uses_cue_words(layout: Layout) -> bool:
    """Where the template does, a label without any is the more likely to be a fact's."""
    return sum(any(_cues(field.text)) for field in layout.fields if len(field.text) < 40) >= _FEWEST_CUES


def cue_features(page: PageContext, reading: Reading) -> dict[str, float]:
    talks, points_away = _cues(reading.anchor.label)
    links = [value.text for value in reading.values[:12] if in_link(value.fields[0])]
    return {
        "label_talks": talks,
        "label_points_away": points_away,
        "heading_points_away": any(_cues(page.heading_over(reading.anchor.start))),
        "value_calls": fmean([_CALL.match(text) is not None for text in links]) if links else 0.0,
    }


@lru_cache(maxsize=8192)
def _cues(text: str) -> tuple[bool, bool]:
    return bool(_CALL.match(text) or _READER.search(text)), _ELSEWHERE.search(text) is not None
