"""Fills a home with synthetic sites, as real versions in its store, without extracting them from pages."""

from openceres.kb.reading import update_kb
from openceres.site.home import Home
from openceres.store.database import connect, view_parquet, write_parquet
from openceres.store.versions import checksum, current_version

FACTS_PER_SITE = 200_000

# Hashes stand for the text, so the files are no smaller than real facts would make them. Each site's first copy is
# left as it is, so that all sites share those entities.
_COPIES = """
SELECT real.* REPLACE (
    left(sha256(id || copy), length(id)) AS id,
    copy || '/' || page AS page,
    if(is_shared, subject, subject || ' ' || left(md5(page || copy), 8)) AS subject,
    if(is_shared, object, object || ' ' || left(md5(object || copy), 8)) AS object,
    left(sha256(snapshot || copy), length(snapshot)) AS snapshot
)
FROM (SELECT '{site}-' || range AS copy, range = 0 AS is_shared FROM range({copies})), real
ORDER BY copy, real.page, position
LIMIT {facts}
"""


def grow_kb(home: Home, like_site: str, facts: int) -> None:
    """Adds `facts` facts that are shaped like those of a site already published."""
    store = home.store
    real = current_version(store, like_site)
    assert real, f"{like_site} is not published"
    with home.scratch() as scratch, connect(scratch / "work.duckdb") as db:
        view_parquet(db, "real", store.local_copy(real.file_key("spans")))
        for start in range(0, facts, FACTS_PER_SITE):
            site, count = f"synthetic-{start // FACTS_PER_SITE}", min(FACTS_PER_SITE, facts - start)
            folder = real.folder.replace(like_site, site)
            names = {"site": site, "id_name": site, "folder": folder}
            version = real.model_copy(update=names | {"facts": count, "model": None})
            store.copy(real.file_key("pages"), version.file_key("pages"))
            query = _COPIES.format(site=site, copies=count // real.facts + 1, facts=count)
            write_parquet(db, query, scratch / "spans.parquet")
            version.checksums = real.checksums | {"spans": checksum(scratch / "spans.parquet")}
            store.move_in(version.file_key("spans"), scratch / "spans.parquet")
            version.claim(store)
    update_kb(home)
