"""Precision without gold labels, as in section 5.3: a person judges a sample of each confidence band."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from openceres._tables import read_table
from openceres.errors import InputError
from openceres.kb.export.files import write_export

SHOWN_COLUMNS = ("subject", "predicate", "object", "page", "confidence", "id")

_VERDICT, _BAND, _BAND_SIZE = "correct", "band_from_percent", "band_triples"
_FORMATS = (".csv", ".tsv", ".xlsx")
_ANSWERS = dict.fromkeys(("y", "yes", "1", "true"), True) | dict.fromkeys(("n", "no", "0", "false"), False)
_Z = 1.96


@dataclass(frozen=True)
class Band:
    """Of the `triples` with a confidence from `percent` up to the next band, some were `judged`."""

    percent: int
    triples: int
    judged: int
    right: int


@dataclass(frozen=True)
class Estimate:
    """The true precision is within `margin` of `precision`, with 95% confidence."""

    precision: float
    margin: float


def write_sample(triples: pa.Table, per_band: int, seed: int, out: Path) -> int:
    """Bands are ten points wide. They are shuffled together, so that a file judged halfway is still a fair sample."""
    if out.suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot tell the format of {out} from its name. End it in one of {', '.join(_FORMATS)}.")
    if out.exists():
        raise InputError(f"{out} exists, and may hold someone's judgements. Move it, or choose another name.")
    if not triples.num_rows:
        raise InputError("The site has no current triples to judge. Run it first.")
    triples = triples.select(SHOWN_COLUMNS).sort_by("id")
    bands = np.minimum(np.round(100 * triples["confidence"].to_numpy(), 4) // 10, 9).astype(int)
    random = np.random.default_rng(seed)
    drawn = [random.permutation(np.flatnonzero(bands == band))[:per_band] for band in np.unique(bands)]
    rows = random.permutation(np.concatenate(drawn))
    sheet = triples.take(rows).add_column(0, _VERDICT, pa.nulls(len(rows), pa.string()))
    sheet = sheet.append_column(_BAND, pa.array(10 * bands[rows]))
    sheet = sheet.append_column(_BAND_SIZE, pa.array(np.bincount(bands)[bands[rows]]))
    return write_export(sheet.to_reader(), out, columns=sheet.column_names)


def read_judged(path: Path) -> list[Band]:
    """The bands, highest first. A row with no answer is left out."""
    rows = read_table(path)
    header = [name.strip().lower() for _, names in rows[:1] for name in names]
    if missing := [name for name in (_VERDICT, _BAND, _BAND_SIZE) if name not in header]:
        raise InputError(f"{path} has no column {missing[0]}. Give a file that `openceres evaluate sample` wrote.")
    answers: dict[tuple[int, int], list[bool]] = defaultdict(list)
    for number, cells in rows[1:]:
        row = defaultdict(str, zip(header, map(str.strip, cells), strict=False))
        if not (row[_BAND].isdecimal() and row[_BAND_SIZE].isdecimal()):
            raise InputError(f"{path}, row {number}: {_BAND} and {_BAND_SIZE} must stay as they were written.")
        answer = row[_VERDICT].lower()
        if answer and answer not in _ANSWERS:
            raise InputError(f"{path}, row {number}: write yes or no under {_VERDICT}, not {row[_VERDICT]!r}.")
        answers[int(row[_BAND]), int(row[_BAND_SIZE])] += [_ANSWERS[answer]] if answer else []
    if not any(answers.values()):
        raise InputError(f"Nothing in {path} is judged yet. Write yes or no in the column {_VERDICT}.")
    bands = [Band(*band, len(given), sum(given)) for band, given in sorted(answers.items(), reverse=True)]
    if len({band.percent for band in bands}) < len(bands) or any(band.judged > band.triples for band in bands):
        raise InputError(f"{path} mixes several samples, or repeats rows. Give one sample at a time.")
    return bands


def estimate(bands: Sequence[Band]) -> Estimate | None:
    """The precision over these bands, each weighted by its size. None while one of them has no judgement.

    The variance is Agresti and Coull's, which is not 0 when all answers agree, corrected for the share judged.
    """
    if not all(band.judged for band in bands):
        return None
    total = sum(band.triples for band in bands)
    precision = variance = 0.0
    for band in bands:
        weight, trials = band.triples / total, band.judged + _Z**2
        share = (band.right + _Z**2 / 2) / trials
        precision += weight * band.right / band.judged
        variance += weight**2 * share * (1 - share) / trials * (1 - band.judged / band.triples)
    return Estimate(precision, _Z * math.sqrt(variance))
