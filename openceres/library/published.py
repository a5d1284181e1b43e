"""The wrapper that a site was last published with."""

import os

from openceres.errors import InputError
from openceres.extract.learned import Learned
from openceres.extract.typed.slots import Slot
from openceres.library.file import FORMAT, Corrections, WrapperFile
from openceres.page.relations import IDENTIFIERS
from openceres.site.corrections import corrected
from openceres.site.file import load_site
from openceres.site.home import Home
from openceres.store.database import connect, dicts, run_script
from openceres.store.model import StoredModel
from openceres.store.version_views import view_version
from openceres.store.versions import Version, current_version


def published_wrapper(name: str, home_path: str | os.PathLike[str] | None) -> WrapperFile:
    home = Home.locate(home_path)
    site = corrected(home, load_site(home, name))
    if not (version := current_version(home.store, name)):
        raise InputError(f"The site {name} has published nothing yet. Run it first: `openceres run --site {name}`.")
    model = StoredModel.from_json(home.store.read(version.model_key)) if version.model_file else None
    if not (model and model.data and "wrapper" in model.data):
        raise InputError(
            f"The site {name} has no wrapper. Run it with the method `full` and the kind `auto` or `detail` to get one."
        )
    predicates, switches = (section.model_dump(exclude_defaults=True) for section in (site.predicates, site.extract))
    corrections = Corrections(predicates, switches, tuple(version.ruled_labels), version.taught, site.page_types.rename)
    return WrapperFile(
        FORMAT,
        Learned.from_data(model.data),
        site.threshold,
        _slots(home, version),
        corrections if predicates or switches or version.taught or site.page_types.rename else None,
    )


def _slots(home: Home, version: Version) -> tuple[Slot, ...]:
    """As a run that reads no page would settle them, which is from all the published facts."""
    with connect(None) as db:
        view_version(db, home.store, version)
        db.execute("CREATE SCHEMA crawl; CREATE TABLE crawl.left_out (page VARCHAR, outcome VARCHAR)")
        run_script(db, "stages/extract")
        run_script(db, "stages/extract_settle", standard=True, identifiers=sorted(IDENTIFIERS))
        rows = dicts(db, f"SELECT {', '.join(Slot.__struct_fields__)} FROM slots ORDER BY predicate, in_record")
    return tuple(Slot(**{name: value for name, value in row.items() if value is not None}) for row in rows)
