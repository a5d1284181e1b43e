-- The changes on the variable `sites` since `moment`. The macro gives a slice of them, each with a fact to link to.

CREATE OR REPLACE TEMP TABLE recent_changes AS
FROM changes_since(getvariable('moment')) WHERE list_contains(getvariable('sites')::VARCHAR[], site);

CREATE OR REPLACE TEMP MACRO with_fact_ids(size, start) AS TABLE
WITH shown AS (SELECT *, rowid AS turn FROM recent_changes ORDER BY turn LIMIT size OFFSET start)
SELECT shown.*, facts.id, (SELECT count(*) FROM recent_changes) AS total
FROM shown
JOIN (FROM triples UNION ALL BY NAME FROM records) AS facts USING (site, page, subject)
QUALIFY row_number() OVER (
    PARTITION BY turn
    ORDER BY
        (facts.retired_at IS NULL) = (change = 'removed'), facts.record_name IS DISTINCT FROM shown.record_name,
        facts.predicate IS DISTINCT FROM shown.predicate, facts.object <> coalesce(new_object, old_object),
        facts.last_seen DESC, facts.id
) = 1
ORDER BY turn;
