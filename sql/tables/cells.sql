-- A row for each cell of a table, whose rows are things, entities, variants or records. It becomes a part of the
-- table's view, with the table's name and its kind of rows in the place of the braces.

WITH sources AS (FROM main.table_sources WHERE table_name = {table}),
types AS (FROM main.table_page_types WHERE table_name = {table}),
given AS (
    SELECT triples.rowid AS position, 'fact' AS kind, *, NULL::INTEGER AS record, NULL AS record_name
    FROM main.triples SEMI JOIN types USING (site, page_type)
    WHERE retired_at IS NULL
    UNION ALL
    SELECT records.rowid, 'record', *
    FROM main.records SEMI JOIN types USING (site, page_type)
    WHERE retired_at IS NULL AND site IN (SELECT site FROM sources WHERE kind = 'record')
),
found AS (
    SELECT
        site, page, item, record, entity, column_name, rank, true AS is_fact, position, object,
        link_in(object, object_url) AS link, number, unit, date, term
    FROM (SELECT * REPLACE (coalesce(section, []) AS section) FROM given)
    JOIN sources USING (site, kind, predicate, section)
    UNION ALL BY NAME
    SELECT
        site, page, item, entity, column_name, rank, false AS is_fact,
        CASE kind WHEN 'subject' THEN subject ELSE page END AS object, CASE kind WHEN 'page' THEN page END AS link
    FROM (SELECT site, page, item, entity, min(subject) AS subject FROM given GROUP BY site, page, item, entity)
    JOIN sources USING (site)
    WHERE kind = 'subject' OR (kind = 'page' AND item IS NULL)
),
-- Values that disagree give no number, date or truth.
cells AS (
    SELECT
        site, page, item, record, entity, column_name, rank, is_fact,
        CASE {rows} WHEN 'entities' THEN entity ELSE site || ' ' || entity END AS owner,
        list(object ORDER BY position) AS texts, first(link ORDER BY position) AS link,
        CASE WHEN min(number) = max(number) THEN min(number) END AS number,
        CASE WHEN min(number) = max(number) THEN min(unit) END AS unit,
        CASE WHEN min(date) = max(date) THEN min(date) END AS date,
        CASE WHEN min(term) = max(term) THEN min(term) END AS term
    FROM found
    GROUP BY site, page, item, record, entity, column_name, rank, is_fact
    QUALIFY rank = min(rank) OVER (PARTITION BY site, page, item, record, column_name)
),
-- Of a thing's pages, its own go before listings, and the fullest first.
of_things AS (
    SELECT *, dense_rank() OVER (PARTITION BY owner ORDER BY item IS NOT NULL, fullness DESC, site, page, item) AS turn
    FROM (SELECT *, sum(is_fact::INTEGER) OVER (PARTITION BY site, page, item) AS fullness FROM cells WHERE record IS NULL)
),
-- Every page of a product lists all its variants, while its reviews go on from page to page.
of_records AS (
    FROM cells WHERE record IS NOT NULL QUALIFY {rows} = 'records' OR page = min(page) OVER (PARTITION BY owner)
),
-- A page that fills nothing but a name, such as a cart or a home page, has no row.
table_rows AS (
    SELECT DISTINCT owner, site, page, item, record, entity FROM of_records
    UNION ALL
    SELECT owner, site, page, item, NULL, entity
    FROM (FROM of_things QUALIFY bool_or(is_fact) OVER (PARTITION BY owner)
        OR site NOT IN (SELECT site FROM sources WHERE kind IN ('fact', 'record')))
    WHERE turn = 1 AND {rows} <> 'records' AND owner NOT IN (SELECT owner FROM of_records)
    GROUP BY owner, site, page, item, entity
),
-- A review that lacks an author must not take that of its book.
own_columns AS (
    SELECT DISTINCT site, CASE {rows} WHEN 'variants' THEN page END AS page, column_name FROM of_records
),
placed AS (
    SELECT site, page, item, record, entity, column_name, texts, link, number, unit, date, term FROM of_records
    UNION ALL
    SELECT own.site, own.page, own.item, own.record, own.entity, column_name, texts, link, number, unit, date, term
    FROM table_rows AS own
    JOIN (FROM of_things QUALIFY turn = min(turn) OVER (PARTITION BY owner, column_name)) AS thing USING (owner)
    WHERE own.record IS NULL OR NOT EXISTS (
        FROM own_columns AS taken
        WHERE taken.site = own.site AND coalesce(taken.page, own.page) = own.page AND taken.column_name = thing.column_name
    )
)
SELECT placed.*, measure, size FROM placed LEFT JOIN main.known_units ON spelling = unit_spelling(unit, texts[1])
