"""The corrections that a site's `reviewer` has made. They are kept in the store, and the site file goes before them."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from openceres.page.text import label_key
from openceres.site.settings import DropRule, NameRule
from openceres.store.base import DamagedFileError, MissingObjectError, Store
from openceres.store.keys import site_folder


class Reviewed(BaseModel):
    """`asked` has the digests of the parts that were answered. `learned` names the last model that was reviewed."""

    asked: list[str] = []
    learned: str | None = None
    fields: dict[str, Any] = {}
    drop: list[DropRule] = []
    rename: dict[str, str] = {}
    names: list[NameRule] = []

    def under(self, sections: dict[str, Any]) -> dict[str, Any]:
        """The site file's `sections`, with the corrections of the fields that they say nothing about."""
        fields, rules = sections.get("fields", {}), sections.get("predicates", {})
        rename = rules.get("rename", {})
        settled = settled_keys(sections)
        merged = {"rename": self.rename | rename}
        for key, own in (("drop", self.drop), ("names", self.names)):
            given = [rule.model_dump() for rule in own if label_key(rule.label or "") not in settled]
            merged[key] = rules.get(key, []) + [rule for rule in given if rule not in rules.get(key, [])]
        return sections | {"fields": self.fields | fields, "predicates": rules | merged}


def settled_keys(sections: dict[str, Any]) -> set[str]:
    """Of the labels that the sections teach, rename or relate, and on which a reviewer therefore has no say."""
    rules = sections.get("predicates", {})
    return set(map(label_key, (*sections.get("fields", ()), *rules.get("rename", ()), *rules.get("relations", ()))))


def read_reviewed(store: Store, site: str) -> Reviewed:
    try:
        with suppress(MissingObjectError):
            return Reviewed.model_validate_json(store.read(_key(site)))
    except ValidationError:
        raise DamagedFileError(store, _key(site), "Delete it, and the reviewer is asked again.") from None
    return Reviewed()


def write_reviewed(store: Store, site: str, reviewed: Reviewed) -> None:
    store.write(_key(site), reviewed.model_dump_json(indent=1).encode())


def _key(site: str) -> str:
    return f"{site_folder(site)}/reviewed.json"
