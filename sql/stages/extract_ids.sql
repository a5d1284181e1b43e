-- Gives a fact the id that it was published under, where its predicate, its subject or its record's name has changed.
--
-- An id is a hash of the names that a fact had first. So a fact whose hash is new may still be a published one, and
-- the hash of a new fact may be taken. `predicates` has the present name of each published label, and
-- `placed_predicates` that of each label at each of its places.

CREATE TEMP VIEW parsed_facts AS FROM facts WHERE page IN (SELECT page FROM pages WHERE NOT reused);
CREATE TEMP VIEW earlier_facts AS FROM old_spans WHERE is_latest AND page IN (SELECT page FROM pages WHERE NOT reused);

-- An item's number tells which it was only on a page that has not changed.
CREATE TEMP TABLE corrected_subjects AS
SELECT page, item IS NULL AS of_topic, earlier.subject, min(later.subject) AS successor
FROM (SELECT DISTINCT page, item, subject FROM earlier_facts WHERE until IS NULL) AS earlier
JOIN (SELECT DISTINCT page, item AS later_item, subject FROM parsed_facts) AS later USING (page)
WHERE getvariable('new_subjects') AND item IS NOT DISTINCT FROM later_item
    AND (item IS NULL OR page IN (SELECT page FROM crawl.pages WHERE change = 'unchanged'))
GROUP BY ALL
HAVING count(DISTINCT later.subject) = 1;

CREATE TEMP VIEW corrected_facts AS
SELECT earlier_facts.* REPLACE (
    coalesce(successor, earlier_facts.subject) AS subject,
    coalesce(placed_predicates.name, predicates.name, predicate) AS predicate
)
FROM earlier_facts
LEFT JOIN predicates USING (label)
LEFT JOIN placed_predicates ON place = place_of(label, section, item, record, page_type)
LEFT JOIN corrected_subjects AS corrected
    ON corrected.page = earlier_facts.page AND corrected.subject = earlier_facts.subject AND of_topic = (item IS NULL)
-- The record of a retired cell can no longer be told.
WHERE until IS NULL OR record IS NULL;

CREATE TEMP MACRO with_content(given) AS TABLE
SELECT *, hash(page, subject, predicate, object) AS cell, hash(cell, record IS NULL, record_name) AS content
FROM with_record_names(given);

CREATE TEMP TABLE ids_then AS
SELECT id, record, cell, content, page, position, until FROM with_content('corrected_facts');
CREATE TEMP TABLE ids_now AS SELECT id, record, cell, content, page, position FROM with_content('parsed_facts');

-- A record is renamed when it gains a first cell, or its cells change places. If it has them all, it is the same.
CREATE TEMP TABLE renamed_cells AS
WITH gone AS (
    FROM ids_then ANTI JOIN ids_now USING (content) WHERE record IS NOT NULL
),
come AS (
    FROM ids_now ANTI JOIN ids_then USING (content) WHERE record IS NOT NULL
),
-- Only cells that occur once pair records, as a value that a whole column shares would pair all with all.
pairs AS (
    SELECT DISTINCT earlier.page, earlier.record, later.record AS successor
    FROM (FROM gone QUALIFY count(*) OVER (PARTITION BY cell) = 1) AS earlier
    JOIN (FROM come QUALIFY count(*) OVER (PARTITION BY cell) = 1) AS later USING (cell)
)
SELECT ids_then.id, ids_now.content
FROM pairs
JOIN ids_then USING (page, record)
LEFT JOIN ids_now ON ids_now.cell = ids_then.cell AND ids_now.record = successor
QUALIFY bool_and(ids_now.content IS NOT NULL) OVER (PARTITION BY pairs.page, pairs.record, successor);

UPDATE ids_then SET content = renamed_cells.content FROM renamed_cells WHERE ids_then.id = renamed_cells.id;

CREATE TEMP TABLE new_ids AS
WITH unknown AS (
    SELECT *, row_number() OVER (PARTITION BY content ORDER BY position) AS rank
    FROM ids_now ANTI JOIN ids_then USING (id, content)
),
unclaimed AS (
    SELECT *, row_number() OVER (PARTITION BY content ORDER BY until DESC NULLS FIRST, position, id) AS rank
    FROM ids_then ANTI JOIN ids_now USING (id, content)
),
inherited AS (
    SELECT unknown.id, unclaimed.id AS published_id FROM unknown JOIN unclaimed USING (content, rank)
)
FROM inherited
UNION ALL
SELECT unknown.id, left(sha256(unknown.id || facts.predicate || facts.subject), 32)
FROM unknown
JOIN facts USING (id)
JOIN corrected_facts AS holder USING (id)
ANTI JOIN inherited USING (id)
WHERE (holder.subject, holder.predicate) <> (facts.subject, facts.predicate)
    OR id IN (SELECT published_id FROM inherited);

UPDATE facts SET id = published_id FROM new_ids WHERE facts.id = new_ids.id;
