"""From format 2 to 3, which names page types and records, and has no objects of format 1 or state in a recipe."""

from openceres.store.database import scalar
from openceres.store.migrations.step import DraftVersion, Json, Step

_MARK = " without copies"
# The next run learns the site's own types.
_PAGE_TYPE = "CASE WHEN kind = 'list' THEN 'round-up' WHEN has_topic THEN 'page' ELSE 'listing' END"
_EXTRACT = f"""
ALTER TABLE facts ADD IF NOT EXISTS page_type VARCHAR;
UPDATE facts SET page_type = {_PAGE_TYPE}
FROM (SELECT page, kind, page IN (SELECT page FROM facts WHERE item IS NULL) AS has_topic FROM pages) AS typed
WHERE typed.page = facts.page AND page_type IS NULL;
ALTER TABLE pages ADD IF NOT EXISTS lacks_cards BOOLEAN DEFAULT false;
UPDATE pages SET lacks_cards = true, recipe = replace(recipe, '{_MARK}', '') WHERE ends_with(recipe, '{_MARK}');
ALTER TABLE changed_values ADD IF NOT EXISTS sign VARCHAR;
ALTER TABLE subjects ADD IF NOT EXISTS sign VARCHAR;
CREATE TABLE IF NOT EXISTS ruled_labels (label VARCHAR);
CREATE TABLE IF NOT EXISTS reproduction (kept BIGINT, lost BIGINT, example VARCHAR);
CREATE TABLE IF NOT EXISTS unshown (facts BIGINT, example VARCHAR);
UPDATE taught SET entry = json_merge_patch(
    entry, if(json_array_length(entry, '$.ways') = 0, '{{"ways": null, "rules": []}}', '{{"ways": null}}')
);
"""
_RENDER = "ALTER TABLE boxes ADD IF NOT EXISTS is_struck BOOLEAN DEFAULT false;"
# Only the networks of format 2 could read a slot's other columns.
_CANDIDATES = """
ALTER TABLE slots ADD IF NOT EXISTS basis VARCHAR DEFAULT 'label';
CREATE OR REPLACE TABLE slots AS SELECT id, label, basis, pages, score FROM slots;
"""
_DIGEST = "to_hex(coalesce(bit_xor(md5_number(concat_ws(chr(31), id, subject, predicate, relation))), 0))"


def _version(draft: DraftVersion) -> None:
    current = f"FROM {draft.table('spans')} WHERE until IS NULL"
    draft.queries["pages"] = f"""
        SELECT
            * EXCLUDE (lacks_cards) REPLACE (replace(recipe, '{_MARK}', '') AS recipe),
            coalesce(ends_with(recipe, '{_MARK}') OR lacks_cards, false) AS lacks_cards
        FROM (FROM {draft.table("pages")} UNION ALL BY NAME SELECT false AS lacks_cards WHERE false)
        ORDER BY page"""
    # A retired cell's record is the one that has its number now, unless its other cells retired with it.
    draft.queries["spans"] = f"""
        WITH given AS (FROM {draft.table("spans")}),
        names AS (
            SELECT page, record, until, arg_min(object, position) AS name, min(position) AS position FROM given
            WHERE record IS NOT NULL AND regexp_matches(object, '\\pL') GROUP BY ALL
        )
        SELECT
            given.*, {_PAGE_TYPE} AS page_type,
            if(gone.position <= coalesce(kept.position, gone.position), gone.name, kept.name) AS record_name
        FROM given
        JOIN (SELECT page, bool_or(item IS NULL) AS has_topic FROM given GROUP BY page) USING (page)
        LEFT JOIN (SELECT page, kind FROM {draft.table("pages")}) USING (page)
        LEFT JOIN names AS gone ON (gone.page, gone.record) = (given.page, given.record) AND gone.until = given.until
        LEFT JOIN names AS kept ON (kept.page, kept.record) = (given.page, given.record) AND kept.until IS NULL
        ORDER BY given.page, given.position, given.since, given.id"""
    draft.manifest["digest"] = scalar(draft.db, f"SELECT {_DIGEST} {current}")
    for entry in draft.manifest.get("taught", {}).values():
        # The next run learns a field without rules from its published values. One that was left out has empty rules.
        if entry.pop("ways", None) == []:
            entry["rules"] = []


def _model(model: Json) -> None:
    """The next run induces a wrapper from the stored pages and their published facts."""
    if model["id"].startswith("full") and model["data"] and model["data"]["format"] < 3:
        model.update(data=None, superseded=True)


STEP = Step(3, _version, {"render": _RENDER, "candidates": _CANDIDATES, "extract": _EXTRACT}, _model)
