"""`openceres teach` and `openceres site show`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from openceres._logs import harmless
from openceres._wording import count
from openceres.cli.correcting import is_confirmed, joined, print_saved, user_name
from openceres.cli.options import HomeOption, SiteOption
from openceres.errors import InputError

if TYPE_CHECKING:
    from openceres.pipeline.proposals import Choice

_SHOWN_PAGES = 12


def teach(
    site: SiteOption,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The same as --value.")] = None,
    page: Annotated[str | None, typer.Option(metavar="NAME", help="A stored page, by its name or URL.")] = None,
    field: Annotated[str | None, typer.Option(metavar="NAME", help="The predicate to publish it under.")] = None,
    subject: Annotated[bool, typer.Option("--subject", help="Teach the subject, not a field.")] = False,
    value: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="As the page shows it. Repeat it for a list.")
    ] = None,
    cell: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=TEXT", help="In place of --value: the cells of one row of a group."),
    ] = None,
    css: Annotated[str | None, typer.Option(metavar="SELECTOR", help="In place of --page and --value.")] = None,
    xpath: Annotated[str | None, typer.Option(metavar="PATH", help="In place of --page and --value.")] = None,
    attribute: Annotated[str | None, typer.Option(metavar="NAME", help="Take this attribute, such as src.")] = None,
    choice: Annotated[int | None, typer.Option(min=1, metavar="N", help="Which of several slots is meant.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the effect, and save nothing.")] = False,
    home: HomeOption = None,
) -> None:
    """Point at a field or at the subject on one page, see it on the others, and save that in the site file."""
    from openceres.hints.pointers import SUBJECT, make_pointer, title_of
    from openceres.pipeline.proposals import choices, open_tutor, with_pointer
    from openceres.site.corrections import corrected, save_corrections
    from openceres.site.file import load_site
    from openceres.site.home import Home
    from openceres.store.actions import record_action

    value = [text, *(value or ())] if text else value
    if subject == bool(field and field.strip()):
        raise InputError("Give either --field NAME or --subject.")
    if sum(map(bool, (value, cell, css, xpath))) != 1 or bool(page) != bool(value or cell):
        raise InputError("Give --page and --value, --page and each --cell of a row, or else --css or --xpath.")
    if cell and (subject or not all("=" in own for own in cell)):
        raise InputError("Give --field with the group's name, and each cell with its name, as in --cell Size=M.")
    rows = {page: {key.strip(): shown for key, _, shown in (own.partition("=") for own in cell)}} if cell else {}
    examples = {page: value[0] if len(value) == 1 else value} if page and value else {}
    pointer = make_pointer(examples=examples, rows=rows, css=css, xpath=xpath, attribute=attribute)
    located, name = Home.locate(home), field.strip() if field else SUBJECT
    settings = corrected(located, load_site(located, site))
    with open_tutor(located, settings) as tutor:
        chosen = _choose(choices(tutor, settings, name, pointer), choice)
    _print_effect(chosen)
    print(f"\n{title_of(name)} is found on {chosen.filled} of {count(len(chosen.effects), 'page')} tried.")
    print(harmless(f"It is at {chosen.where}."))
    if dry_run or not is_confirmed():
        return
    saved = save_corrections(located, site, lambda now: with_pointer(now, name, chosen.pointer), user_name())
    record_action(located.store, site, user_name(), f"Taught {title_of(name).replace('The', 'the', 1)}")
    print_saved(located, site, saved)


def show(name: Annotated[str, typer.Argument(metavar="NAME")], home: HomeOption = None) -> None:
    """Show what was learned and taught: the fields of each page type, what varies but is left out, and the wrapper."""
    from openceres.cli.terminal import print_table
    from openceres.report.program import describe_site
    from openceres.site.home import Home

    told = describe_site(Home.locate(home), name)
    print(harmless(f"{name}, version {told.version}: {count(told.pages, 'page')} with facts"))
    print(harmless(f"Subject: {told.subject}"))
    for page_type in told.page_types:
        print("", harmless(f"Page type {page_type.name}: {count(page_type.pages, 'page')}"), "", sep="\n")
        print_table(
            ["field", "basis", "filled", "where", "samples"],
            [(row.name, row.basis, f"{row.share:.0%}", row.where, joined(row.samples)) for row in page_type.fields],
        )
    if told.left_out:
        print("\nThese vary from page to page, and give no fact. `openceres teach` adds one.\n")
        print_table(
            ["after", "filled", "where", "samples"],
            [(row.name, f"{row.share:.0%}", row.where, joined(row.samples)) for row in told.left_out],
        )
    if told.wrapper:
        print("\nThe wrapper:\n", *map(harmless, told.wrapper.split("\n")), sep="\n")


def _choose(found: Sequence[Choice], number: int | None) -> Choice:
    if number and number > len(found):
        raise InputError(f"--choice {number}: this example has only {count(len(found), 'choice')}.")
    if number or len(found) == 1:
        return found[(number or 1) - 1]
    pages = range(len(found[0].effects))
    differing = [n for n in pages if len({tuple(each.effects[n].after) for each in found}) > 1][:3]
    lines = [f"That value could mean {len(found)} slots. Say which with --choice N:"]
    for position, each in enumerate(found, 1):
        lines.append(f"  {position}. {each.where}")
        lines += [f"       {each.effects[n].page}: {joined(each.effects[n].after) or '(nothing)'}" for n in differing]
    raise InputError("\n".join(lines))


def _print_effect(chosen: Choice) -> None:
    from openceres.cli.terminal import print_table

    missing = [effect for effect in chosen.effects if not effect.after][: _SHOWN_PAGES // 4]
    shown = [effect for effect in chosen.effects if effect.after][: _SHOWN_PAGES - len(missing)] + missing
    columns = ["page", "value", "until now"][: 3 if any(effect.before for effect in shown) else 2]
    rows = [(effect.page, joined(effect.after) or "(nothing)", joined(effect.before)) for effect in shown]
    print_table(columns, [row[: len(columns)] for row in rows])
