"""`openceres review`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openceres._wording import count
from openceres.cli.correcting import is_confirmed, joined, print_saved, user_name
from openceres.cli.options import HomeOption, SiteOption
from openceres.errors import InputError

if TYPE_CHECKING:
    from openceres.pipeline.review.session import Effect


def review(
    site: SiteOption,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the sheet here (default: print it).")] = None,
    apply: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the verdicts of this sheet.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="With --apply: show the effect, and save nothing.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """List all of a site's fields and what it leaves out, to keep, drop and name them in one sitting."""
    from openceres.pipeline.review.answers import BadAnswerError
    from openceres.pipeline.review.session import open_review, save_review, summary_of
    from openceres.pipeline.review.text import read_answers, read_sheet, write_sheet
    from openceres.site.home import Home
    from openceres.store.actions import record_action

    if (out and apply) or (dry_run and not apply):
        raise InputError("Give either --out FILE, or --apply FILE with or without --dry-run.")
    located, text = Home.locate(home), read_sheet(apply) if apply else ""
    with open_review(located, site) as opened:
        if out:
            out.write_text(write_sheet(opened.sheet), encoding="utf-8")
            print(f"Wrote {out}. Edit it, and then run: openceres review --site {site} --apply {out}")
        elif not apply:
            print(write_sheet(opened.sheet), end="")
        if not apply:
            return
        answers, lines = read_answers(opened, text, str(apply))
        try:
            outcome = opened.tried(answers)
        except BadAnswerError as error:
            line = f", line {lines[error.part]}" if error.part in lines else ""
            raise InputError(f"{apply}{line}: {error} Nothing was changed.") from None
    if not outcome.is_change:
        print("The sheet changes nothing.")
        return
    _print_effects(outcome.effects, len(opened.sheet.pages))
    if not dry_run and is_confirmed():
        print_saved(located, site, save_review(located, opened, outcome, user_name()))
        record_action(located.store, site, user_name(), summary_of(outcome))


def _print_effects(effects: Sequence[Effect], pages: int) -> None:
    from openceres.cli.terminal import print_table

    print(f"Values on {count(pages, 'page')} that were tried:\n")
    print_table(
        ["page type", "field", "until now", "from now on", "relation", "samples"],
        [
            (own.page_type, own.title, len(own.before), len(own.after), own.relation, joined(own.after or own.before))
            for own in effects
        ],
    )
    print()
