-- Puts what a run saw into a site's history.
--
-- Given: old_spans, old_pages and old_blobs, the current version after follow_moves.sql; seen_pages, each with the
-- moment `decided_at` from which its state holds; seen_facts, all the facts of those pages; and seen_blobs. A page that
-- was not seen keeps its history. A seen page's facts hold up to its next known moment, which exists only when an
-- archive is replayed, so the result does not depend on the order of replays.
--
-- Outside a replay, facts come and go at `published_at`. A reader who looked before then must find them as changes.

CREATE TEMP TABLE news AS
SELECT
    seen.* REPLACE (coalesce(seen.id_name, old.id_name, page) AS id_name),
    CASE WHEN getvariable('replay') THEN seen.decided_at ELSE getvariable('published_at') END AS opens
FROM seen_pages AS seen
LEFT JOIN old_pages AS old USING (page)
WHERE CASE
    -- The page has moved since it was seen here.
    WHEN old.page IS NULL THEN coalesce(seen.id_name, page) NOT IN (SELECT id_name FROM old_pages)
    WHEN getvariable('replay') THEN NOT list_contains(old.visits, seen.decided_at)
    -- An overlapping run that looked later has published first.
    ELSE seen.decided_at > old.decided_at
END;

CREATE TEMP TABLE windows AS
WITH moments AS (
    SELECT page, unnest(visits) AS moment FROM old_pages WHERE getvariable('replay')
    UNION
    SELECT page, decided_at FROM old_pages WHERE getvariable('replay') AND snapshot IS NULL
    UNION
    SELECT page, unnest([since, until]) FROM old_spans WHERE getvariable('replay')
)
SELECT
    page,
    opens,
    any_value(seen_at) AS seen_at,
    min(moment) FILTER (moment > opens) AS closes,
    max(moment) FILTER (moment < opens) AS previous
FROM news
LEFT JOIN moments USING (page)
GROUP BY page, opens;

-- Only ids and times go through the sorts below. The wide columns are joined back at the end.
CREATE TEMP TABLE periods AS
WITH old AS (
    SELECT id, since, last_seen, until, opens, closes, previous FROM old_spans LEFT JOIN windows USING (page)
),
pieces AS (
    SELECT
        id,
        since,
        CASE WHEN last_seen >= opens THEN greatest(since, previous) ELSE last_seen END AS last_seen,
        least(until, opens) AS until,
        since AS old_since
    FROM old
    WHERE opens IS NULL OR since < opens
    UNION ALL
    SELECT id, greatest(since, closes), last_seen, until, since
    FROM old
    WHERE closes IS NOT NULL AND (until IS NULL OR until > closes)
    UNION ALL
    SELECT id, opens, seen_at, closes, NULL
    FROM seen_facts
    JOIN windows USING (page)
),
marked AS (
    SELECT *, since IS DISTINCT FROM lag(until) OVER (PARTITION BY id ORDER BY since) AS after_gap FROM pieces
),
numbered AS (
    SELECT *, sum(after_gap::INTEGER) OVER (PARTITION BY id ORDER BY since) AS period FROM marked
),
joined AS (
    SELECT
        id,
        min(since) AS since,
        greatest(max(last_seen), min(since)) AS last_seen,
        arg_max_null(until, since) AS until,
        arg_max_null(old_since, since) AS old_since
    FROM numbered
    GROUP BY id, period
)
SELECT *, min(since) OVER (PARTITION BY id) AS first_seen, since = max(since) OVER (PARTITION BY id) AS is_latest
FROM joined;

CREATE TEMP VIEW new_spans AS
SELECT
    old.* EXCLUDE (since, last_seen, until, first_seen, is_latest),
    periods.* EXCLUDE (id, old_since)
FROM old_spans AS old
JOIN periods ON periods.id = old.id AND periods.old_since = old.since
UNION ALL BY NAME
SELECT seen_facts.*, periods.* EXCLUDE (id, old_since)
FROM seen_facts
JOIN periods ON periods.id = seen_facts.id AND periods.old_since IS NULL;

CREATE TEMP TABLE new_pages AS
WITH latest AS (
    SELECT news.* EXCLUDE (opens) FROM news JOIN windows USING (page) WHERE closes IS NULL
),
states AS (
    SELECT * EXCLUDE (visits) FROM old_pages ANTI JOIN latest USING (page)
    UNION ALL BY NAME
    SELECT * FROM latest
)
SELECT
    states.*,
    list_sort(list_concat(
        coalesce(old.visits, []),
        CASE
            WHEN news.page IS NOT NULL AND (getvariable('replay') OR news.captured_at IS DISTINCT FROM old.captured_at)
                THEN [news.opens]
            ELSE []
        END
    )) AS visits
FROM states
LEFT JOIN old_pages AS old USING (page)
LEFT JOIN news USING (page);

CREATE TEMP VIEW new_blobs AS
SELECT DISTINCT ON (snapshot) * EXCLUDE (age)
FROM (SELECT *, 0 AS age FROM seen_blobs UNION ALL BY NAME SELECT *, 1 AS age FROM old_blobs)
WHERE snapshot IN (
    SELECT snapshot FROM new_spans
    UNION SELECT snapshot FROM new_pages
    UNION SELECT unnest(style_sheets).snapshot FROM new_pages
)
ORDER BY snapshot, age;
