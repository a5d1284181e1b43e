"""Reading a kb.duckdb that an earlier release made, for the sites that the store cannot give again."""

from openceres.store.database import Connection, scalar
from openceres.store.migrations.format_2 import BASIS

_FORMAT_1 = f"""
CREATE TEMP VIEW earlier_triples AS SELECT *, {BASIS} AS basis FROM earlier.triples;
CREATE TEMP VIEW earlier_records AS FROM earlier_triples LIMIT 0;
CREATE TEMP VIEW earlier_site_origins AS
SELECT site, site AS id_name, []::VARCHAR[] AS former_names, NULL::TIMESTAMP AS first_published_at FROM earlier.sites;
"""
_LATER = """
CREATE TEMP VIEW earlier_triples AS FROM earlier.triples;
CREATE TEMP VIEW earlier_records AS FROM earlier.records;
CREATE TEMP VIEW earlier_site_origins AS
SELECT site, id_name, former_names, first_published_at FROM earlier.site_origins;
"""
_ALL = """
CREATE TEMP VIEW earlier_absences AS FROM earlier.absences;
CREATE TEMP VIEW earlier_sites AS FROM earlier.sites;
"""
EARLIER_TABLES = ("triples", "records", "site_origins", "absences", "sites")


def view_earlier_kb(db: Connection) -> None:
    """Shows each of `EARLIER_TABLES` in the KB attached as `earlier` as a view, such as `earlier_sites`."""
    db.execute(_FORMAT_1 if scalar(db, "SELECT format FROM earlier.kb_format") == 1 else _LATER)
    db.execute(_ALL)
