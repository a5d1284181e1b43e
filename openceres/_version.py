"""The installed version."""

from importlib.metadata import PackageNotFoundError, version


def installed_version() -> str:
    try:
        return version("openceres")
    except PackageNotFoundError:
        return "(not installed)"
