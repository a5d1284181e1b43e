-- `change` is added or retired. Where a replay changes only the past, it is backdated or ended.
CREATE TABLE delta (
    change VARCHAR, id VARCHAR, page VARCHAR, item INTEGER, subject VARCHAR, predicate VARCHAR, object VARCHAR,
    confidence DOUBLE
);

-- Facts that differ between extraction and the version's file, and between that file and kb.duckdb.
CREATE TABLE verification (version_mismatches BIGINT, kb_mismatches BIGINT);

-- From a site's second version on, there is also `changes`, the result of publish/changes.sql.
