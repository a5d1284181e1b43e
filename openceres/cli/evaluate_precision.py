"""The table of `openceres evaluate precision`."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from openceres.cli.terminal import print_table
from openceres.evaluation.scoring.judging import Band, Estimate, estimate


def print_precision(bands: Sequence[Band], as_json: bool) -> None:
    """Each band by itself, and together with all those above it: what that threshold would give."""
    rows = [(band, estimate([band]), bands[: n + 1]) for n, band in enumerate(bands)]
    if as_json:
        print(json.dumps([_as_data(*row) for row in rows]))
        return
    print_table(
        ("Confidence", "Triples", "Judged", "Precision", "Triples at or above", "Precision at or above"),
        [
            (_range(band), band.triples, band.judged, _cell(own), _yield(above), _cell(estimate(above)))
            for band, own, above in rows
        ],
    )
    print("\nMargins of error are at 95% confidence.")


def _as_data(band: Band, own: Estimate | None, above: Sequence[Band]) -> dict[str, object]:
    together = estimate(above)
    return {
        **asdict(band),
        "band": own and asdict(own),
        "triples_at_or_above": _yield(above),
        "at_or_above": together and asdict(together),
    }


def _yield(bands: Sequence[Band]) -> int:
    return sum(band.triples for band in bands)


def _range(band: Band) -> str:
    return f"{band.percent / 100:.1f} to {band.percent / 100 + 0.1:.1f}"


def _cell(found: Estimate | None) -> str:
    return f"{found.precision:.2f} ± {found.margin:.2f}" if found else "not judged"
