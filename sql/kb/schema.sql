-- kb.duckdb. It is derived from the sites' current versions in the store. All times are UTC.

-- `layout` stands for the scripts that made the file. When they change, it is built again.
CREATE TABLE kb_format AS SELECT getvariable('format') AS format, getvariable('layout') AS layout;

-- One row per fact ever published.
CREATE TABLE triples (
    id VARCHAR NOT NULL,
    site VARCHAR NOT NULL,
    page VARCHAR NOT NULL,
    item INTEGER,
    subject VARCHAR NOT NULL,
    predicate VARCHAR NOT NULL,
    section VARCHAR[],
    object VARCHAR NOT NULL,
    object_url VARCHAR,
    relation VARCHAR,
    number DOUBLE,
    unit VARCHAR,
    date DATE,
    confidence DOUBLE,
    xpath VARCHAR,
    snapshot VARCHAR,
    model VARCHAR,
    first_seen TIMESTAMP NOT NULL,
    last_seen TIMESTAMP NOT NULL,
    retired_at TIMESTAMP,
    basis VARCHAR NOT NULL,
    term VARCHAR,
    entity VARCHAR,
    page_type VARCHAR
);

-- One row per cell of a table or repeated record about a page's topic.
CREATE TABLE records AS SELECT *, NULL::INTEGER AS record, NULL::VARCHAR AS record_name FROM triples;

-- A fact that retired and came back keeps its one row, and the gap is noted here.
CREATE TABLE absences (
    site VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    retired_at TIMESTAMP NOT NULL,
    returned_at TIMESTAMP NOT NULL
);

-- The version of each site that this file holds.
CREATE TABLE sites (
    site VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    run_id VARCHAR NOT NULL,
    published_at TIMESTAMP NOT NULL,
    pages BIGINT NOT NULL,
    facts BIGINT NOT NULL
);

-- The parts of each site's manifest that linking and removing need. See openceres/store/versions.py.
CREATE TABLE site_origins (
    site VARCHAR, id_name VARCHAR, former_names VARCHAR[], first_published_at TIMESTAMP
);

-- See content.sql.
CREATE TABLE site_contents (site VARCHAR, content VARCHAR);

CREATE VIEW current_triples AS SELECT * FROM triples WHERE retired_at IS NULL;
CREATE VIEW current_records AS SELECT * FROM records WHERE retired_at IS NULL;

-- The facts that were current at a moment. None of them had retired then.
CREATE MACRO triples_as_of(moment) AS TABLE
SELECT * REPLACE (NULL::TIMESTAMP AS retired_at)
FROM triples
WHERE first_seen <= moment::TIMESTAMP
    AND (triples.retired_at IS NULL OR triples.retired_at > moment::TIMESTAMP)
    AND id NOT IN (
        SELECT id FROM absences WHERE absences.retired_at <= moment::TIMESTAMP AND returned_at > moment::TIMESTAMP
    );

-- The same for records.
CREATE MACRO records_as_of(moment) AS TABLE
SELECT * REPLACE (NULL::TIMESTAMP AS retired_at)
FROM records
WHERE first_seen <= moment::TIMESTAMP
    AND (records.retired_at IS NULL OR records.retired_at > moment::TIMESTAMP)
    AND id NOT IN (
        SELECT id FROM absences WHERE absences.retired_at <= moment::TIMESTAMP AND returned_at > moment::TIMESTAMP
    );

-- How the facts differ from those that were current at a moment. See pair_changes.sql.
CREATE MACRO changes_since(moment) AS TABLE
WITH returns AS (
    SELECT site, id, max(returned_at) AS returned_at, bool_or(absences.retired_at <= moment::TIMESTAMP) AS was_absent
    FROM absences
    WHERE absences.returned_at > moment::TIMESTAMP
    GROUP BY site, id
),
facts AS NOT MATERIALIZED (
    SELECT
        site, page, page_type, item, record, record_name, entity, subject, predicate, section, relation, object, number,
        CASE WHEN (retired_at IS NULL) = (first_seen > moment::TIMESTAMP OR coalesce(was_absent, false))
            THEN retired_at IS NULL END AS is_new,
        coalesce(retired_at, returned_at, first_seen) AS changed_at
    FROM (FROM triples UNION ALL BY NAME FROM records)
    LEFT JOIN returns USING (site, id)
    WHERE retired_at IS NULL OR (retired_at > moment::TIMESTAMP AND is_new IS NOT NULL)
),
of_changed_pages AS (
    FROM facts SEMI JOIN (FROM facts WHERE is_new IS NOT NULL) AS changed USING (site, page)
)
FROM paired_changes(of_changed_pages);
