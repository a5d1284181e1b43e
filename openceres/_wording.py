"""Small helpers for messages."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def pages_done(done: int, total: int | None) -> str:
    return f"{count(done, 'page')} so far" if total is None else f"{done:,} of {count(total, 'page')}"
