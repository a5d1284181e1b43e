-- The three Parquet files of a version, as they are before a site's first run.

-- A row for each unbroken period, from `since` up to `until`, in which a fact was on its page.
CREATE TEMP TABLE old_spans (
    id VARCHAR, page VARCHAR, position INTEGER, item INTEGER, subject VARCHAR, predicate VARCHAR, section VARCHAR[],
    object VARCHAR, object_url VARCHAR, relation VARCHAR, number DOUBLE, unit VARCHAR, date DATE, confidence DOUBLE,
    xpath VARCHAR, snapshot VARCHAR, model VARCHAR, label VARCHAR, label_xpath VARCHAR, subject_xpath VARCHAR,
    origin VARCHAR, basis VARCHAR, term VARCHAR, record INTEGER,
    evidence STRUCT(
        relation VARCHAR, by_markup VARCHAR, by_label VARCHAR, by_value VARCHAR, term VARCHAR, is_sure_term BOOLEAN,
        number DOUBLE, unit VARCHAR, date DATE, clue VARCHAR, numbers DOUBLE[], dates DATE[]
    ),
    page_type VARCHAR, record_name VARCHAR,
    since TIMESTAMP, last_seen TIMESTAMP, until TIMESTAMP, first_seen TIMESTAMP, is_latest BOOLEAN
);

-- Each page's latest state. A page that is gone has no snapshot. `visits` are the moments at which an archive's
-- captures took effect, kept so that an earlier capture can be put between them later. `id_name` goes into
-- the ids of the page's facts. It is the name that the page had first, and no two pages share one.
CREATE TEMP TABLE old_pages (
    page VARCHAR, url VARCHAR, snapshot VARCHAR, charset VARCHAR, etag VARCHAR, last_modified VARCHAR, notes VARCHAR,
    captured_at TIMESTAMP, style_sheets STRUCT(href VARCHAR, snapshot VARCHAR)[], kind VARCHAR, model VARCHAR,
    recipe VARCHAR, id_name VARCHAR, addresses STRUCT(own VARCHAR, copies VARCHAR, language VARCHAR),
    lacks_cards BOOLEAN, seen_at TIMESTAMP, decided_at TIMESTAMP, visits TIMESTAMP[]
);

-- Where the bytes of every current page, and of every page that a fact cites, lie.
CREATE TEMP TABLE old_blobs (
    snapshot VARCHAR, pack VARCHAR, start BIGINT, length BIGINT, size BIGINT, url VARCHAR, charset VARCHAR
);
