"""The `openceres` command. Every command imports what it needs when it runs, so that --help is quick."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from openceres.cli import evaluate, kb, lists, run, site, table, teach
from openceres.cli.airflow import airflow
from openceres.cli.report import report
from openceres.cli.review import review
from openceres.cli.up import up
from openceres.errors import HeldBackError, InputError, OpenCeresError

app = typer.Typer(
    help="Turn websites into a knowledge base.",
    epilog="Exit status: 0 published or unchanged, 2 bad usage or input, 3 held back by a gate, 1 anything else.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run.run)
app.command()(review)
app.command()(teach.teach)
site.app.command()(teach.show)
app.add_typer(site.app, name="site")
app.add_typer(table.app, name="table")
app.add_typer(lists.app, name="lists")
app.command()(kb.query)
app.command()(kb.changes)
app.command()(kb.export)
app.command()(report)
app.add_typer(evaluate.app, name="evaluate")
app.command()(run.accept)
app.command()(kb.rollback)
app.command()(up)
app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True, "allow_interspersed_args": False}
)(airflow)


def _show_version(wanted: bool) -> None:
    if wanted:
        from openceres._version import installed_version

        print(f"openceres {installed_version()}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from openceres.cli.terminal import messages, plain

        messages.print(plain(f"Note: {record.getMessage()}", "yellow"))


def main() -> None:
    # Learning keeps a million small objects, which Python's own schedule would search for garbage again and again.
    gc.set_threshold(50_000)
    # Unwinding, where the default would just die, closes the browser and records how the run ended.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Pages are in any language, whatever the locale of a cron job or a container says.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    logging.getLogger("openceres").handlers = [_Notices(logging.WARNING)]
    try:
        app(prog_name="openceres")
    except HeldBackError as error:
        _fail(str(error), 3)
    except InputError as error:
        _fail(f"Error: {error}", 2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OpenCeresError, OSError) as error:
        _fail(f"Error: {error}", 1)


def _fail(message: str, status: int) -> NoReturn:
    from openceres.cli.terminal import messages, plain

    messages.print(plain(message, "red"))
    sys.exit(status)
