"""Where a site's things lie in the store."""

import re

from openceres.errors import InputError

MANIFESTS = "published"
SITES = "sites"
_SITE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


def check_site_name(name: str) -> str:
    """A name becomes part of paths, object keys and a DAG id, so it must be harmless in all three."""
    if not _SITE_NAME.fullmatch(name) or ".." in name or name.endswith("."):
        raise InputError(
            f"{name!r} cannot name a site. Start with a letter or digit, and use up to 100 of "
            "A-Z, a-z, 0-9, '_', '-' and single inner dots."
        )
    return name


def site_folder(site: str) -> str:
    return f"{SITES}/{check_site_name(site)}"


def versions_folder(site: str) -> str:
    return f"{site_folder(site)}/versions"


def manifests_folder(site: str) -> str:
    return f"{MANIFESTS}/{check_site_name(site)}"


def models_folder(site: str) -> str:
    return f"{site_folder(site)}/models"
