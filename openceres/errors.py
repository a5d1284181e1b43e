"""The failures that a user is meant to read. Each message names the cause and the remedy."""


class OpenCeresError(Exception):
    """The work could not be done. The command line exits 1, and Airflow retries."""


class InputError(OpenCeresError):
    """Bad usage, or a file or setting that cannot be used. The command line exits 2."""


class HeldBackError(OpenCeresError):
    """A gate failed, so nothing was published. The command line exits 3."""
