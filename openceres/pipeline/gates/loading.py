"""The way to the gates' judge that does not import Great Expectations until it is asked for."""

from collections.abc import Callable

from openceres.pipeline.gates.checks import Gate, Verdict

Judge = Callable[[Gate], Verdict]


def load_validator() -> Judge:
    """Takes seconds, to import Great Expectations."""
    from openceres.pipeline.gates.judging import judge

    return judge
