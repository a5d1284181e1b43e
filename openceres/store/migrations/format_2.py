"""From format 1 to 2, which added records, declared data, taught fields and pages that move."""

from openceres.store.migrations.step import DraftVersion, Step

# The only items of format 1 were those of round-ups, whose predicates the model names.
BASIS = "if(item IS NULL, 'label', 'inferred')"
_ADDRESSES = "STRUCT(own VARCHAR, copies VARCHAR, language VARCHAR)"
_EVIDENCE = """STRUCT(
    relation VARCHAR, by_markup VARCHAR, by_label VARCHAR, by_value VARCHAR, term VARCHAR, is_sure_term BOOLEAN,
    number DOUBLE, unit VARCHAR, date DATE, clue VARCHAR, numbers DOUBLE[], dates DATE[]
)"""

_CRAWL = f"""
ALTER TABLE pages ADD IF NOT EXISTS id_name VARCHAR;
ALTER TABLE pages ADD IF NOT EXISTS addresses {_ADDRESSES};
UPDATE pages SET id_name = page WHERE id_name IS NULL;
CREATE TABLE IF NOT EXISTS absent (page VARCHAR);
CREATE TABLE IF NOT EXISTS answers (page VARCHAR, reason VARCHAR, body BLOB, charset VARCHAR);
CREATE TABLE IF NOT EXISTS pending (url VARCHAR, depth INTEGER);
CREATE OR REPLACE VIEW stored_pages AS SELECT pages.*, pack, start, length, size FROM pages JOIN blobs USING (snapshot);
"""
_CANDIDATES = """
CREATE TABLE IF NOT EXISTS slots (
    id BIGINT, label VARCHAR, place VARCHAR, side VARCHAR, pages INTEGER, score DOUBLE, features FLOAT[],
    details VARCHAR
);
CREATE TABLE IF NOT EXISTS template (data VARCHAR);
"""
_TRAIN = """
ALTER TABLE model ADD IF NOT EXISTS boilerplate INTEGER DEFAULT 0;
ALTER TABLE model ADD IF NOT EXISTS leaked INTEGER DEFAULT 0;
"""
_EXTRACT = f"""
ALTER TABLE facts ADD IF NOT EXISTS basis VARCHAR;
ALTER TABLE facts ADD IF NOT EXISTS term VARCHAR;
ALTER TABLE facts ADD IF NOT EXISTS record INTEGER;
ALTER TABLE facts ADD IF NOT EXISTS evidence {_EVIDENCE};
UPDATE facts SET basis = {BASIS} WHERE basis IS NULL;
ALTER TABLE pages ADD IF NOT EXISTS addresses {_ADDRESSES};
ALTER TABLE baseline ADD IF NOT EXISTS updated BOOLEAN DEFAULT false;
CREATE TABLE IF NOT EXISTS second_copies (page VARCHAR, subject VARCHAR);
CREATE TABLE IF NOT EXISTS changed_values (
    scope VARCHAR, label VARCHAR, page VARCHAR, object VARCHAR, old_object VARCHAR, type VARCHAR, number DOUBLE,
    ratio DOUBLE, year DOUBLE, shifted_from VARCHAR, swapped_from VARCHAR
);
CREATE TABLE IF NOT EXISTS changed_predicates (
    scope VARCHAR, label VARCHAR, slots BIGINT, types VARCHAR[], low DOUBLE, high DOUBLE, first_year INTEGER,
    last_year INTEGER, is_amount BOOLEAN, rising_value VARCHAR
);
CREATE TABLE IF NOT EXISTS subjects (page VARCHAR, of_item BOOLEAN, old_subject VARCHAR, subject VARCHAR);
CREATE TABLE IF NOT EXISTS taught (
    name VARCHAR, selector VARCHAR, entry VARCHAR, is_new BOOLEAN, pages_then BIGINT, pages_lost BIGINT
);
CREATE TABLE IF NOT EXISTS taught_pages (page VARCHAR, name VARCHAR);
CREATE TABLE IF NOT EXISTS ruled_out (id VARCHAR);
"""


def _version(draft: DraftVersion) -> None:
    draft.queries["spans"] = f"""
        SELECT *, {BASIS} AS basis, NULL::VARCHAR AS term, NULL::INTEGER AS record, NULL::{_EVIDENCE} AS evidence
        FROM spans"""
    draft.queries["pages"] = f"SELECT *, page AS id_name, NULL::{_ADDRESSES} AS addresses FROM pages"
    draft.manifest["id_name"] = draft.manifest["site"]


STEP = Step(2, _version, {"crawl": _CRAWL, "candidates": _CANDIDATES, "train": _TRAIN, "extract": _EXTRACT})
