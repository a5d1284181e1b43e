-- Turns facts that went and facts that came into changes of values, the largest first.
--
-- `facts` names a table with `is_new`, `changed_at`, and a fact's site, page, item, entity, subject, predicate,
-- section, relation, object and number. An id includes the subject, so all facts of a renamed thing went and came.

CREATE MACRO paired_changes(facts) AS TABLE
WITH given AS (FROM query_table(facts)),
-- An item whose link went and came again was renamed, or moved to another page of its listing.
followed AS (
    SELECT site, object
    FROM given
    WHERE item IS NOT NULL AND relation = 'url'
    GROUP BY site, object
    HAVING count(DISTINCT subject) FILTER (is_new) = 1 AND count(DISTINCT subject) FILTER (NOT is_new) = 1
),
item_links AS (
    SELECT site, page, subject, is_new, min(object) AS link
    FROM given SEMI JOIN followed USING (site, object)
    WHERE item IS NOT NULL AND relation = 'url'
    GROUP BY ALL
),
owned AS (
    SELECT
        given.*,
        CASE WHEN item IS NULL THEN 'page ' || page
            ELSE coalesce('link ' || link, 'item ' || page || ' ' || subject) END
            AS holder
    FROM given
    LEFT JOIN item_links USING (site, page, subject, is_new)
),
differing AS (
    FROM owned QUALIFY count(DISTINCT is_new) OVER (PARTITION BY site, holder, predicate, object) = 1
),
-- A value replaces another when they are the only two of their predicate, or of its place on a page.
placed AS (
    SELECT *, CASE WHEN count(*) OVER (PARTITION BY site, holder, predicate) > 2 THEN (page, section) END AS place
    FROM differing
),
marked AS (
    SELECT *, count(*) OVER rivals = 2 AND count_if(is_new) OVER rivals = 1 AS is_paired
    FROM placed
    WINDOW rivals AS (PARTITION BY site, holder, predicate, place)
),
of_values AS (
    SELECT
        site, holder, predicate,
        arg_max(page, is_new) AS page, arg_max(entity, is_new) AS entity, arg_max(subject, is_new) AS subject,
        max(object) FILTER (NOT is_new) AS old_object, max(object) FILTER (is_new) AS new_object,
        max(number) FILTER (NOT is_new) AS old_number, max(number) FILTER (is_new) AS new_number,
        max(changed_at) AS changed_at
    FROM marked
    GROUP BY site, holder, predicate, place, CASE WHEN NOT is_paired THEN (is_new, object) END
),
renamings AS (
    SELECT
        site, holder, 'name' AS predicate, min(page) FILTER (is_new) AS page, min(entity) FILTER (is_new) AS entity,
        min(subject) FILTER (is_new) AS subject, min(subject) FILTER (NOT is_new) AS old_object,
        min(subject) FILTER (is_new) AS new_object, min(changed_at) FILTER (is_new) AS changed_at
    FROM owned
    GROUP BY site, holder
    HAVING old_object <> new_object
)
SELECT
    site, page, entity, subject, predicate,
    CASE WHEN old_object IS NULL THEN 'added' WHEN new_object IS NULL THEN 'removed' ELSE 'changed' END AS change,
    old_object, new_object, old_number, new_number, changed_at
FROM (
    FROM of_values
    UNION ALL BY NAME
    FROM renamings ANTI JOIN of_values USING (site, holder, old_object, new_object)
)
ORDER BY
    abs(new_number - old_number) / nullif(greatest(abs(new_number), abs(old_number)), 0) DESC NULLS LAST,
    old_object IS NULL, new_object IS NULL, site, page, subject, predicate, old_object, new_object;
