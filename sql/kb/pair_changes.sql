-- Turns facts that went and facts that came into changes, the largest first.
--
-- `facts` names a table with `is_new`, `changed_at`, and a fact's site, page, page_type, item, record, record_name,
-- entity, subject, predicate, section, relation, object and number. It also has the other facts of their pages, whose `is_new`
-- is null. An id includes the subject, so all facts of a renamed thing went and came.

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
held AS (
    SELECT
        given.*,
        CASE WHEN item IS NULL THEN 'page ' || page
            ELSE coalesce('link ' || link, 'item ' || page || ' ' || subject) END
            AS thing,
        thing || coalesce(' record ' || coalesce(record_name, record::VARCHAR), '') AS holder
    FROM given
    LEFT JOIN item_links USING (site, page, subject, is_new)
),
-- A thing or a record whose facts all came, or all went, is one change.
owned AS (
    SELECT
        *,
        CASE
            WHEN count(DISTINCT coalesce(is_new::INTEGER, 2)) OVER (PARTITION BY site, thing) = 1 THEN 'thing'
            WHEN record IS NOT NULL AND count(DISTINCT coalesce(is_new::INTEGER, 2)) OVER (PARTITION BY site, holder) = 1
                THEN 'record'
        END AS whole
    FROM held
    QUALIFY is_new IS NOT NULL
),
of_wholes AS (
    SELECT
        site, min(page) AS page, min(entity) AS entity, min(subject) AS subject, min(page_type) AS page_type,
        CASE whole WHEN 'record' THEN record END AS own_record, CASE whole WHEN 'record' THEN record_name END AS own_name,
        min(coalesce(CASE whole WHEN 'record' THEN coalesce(record_name, object) END, subject))
            FILTER (NOT is_new) AS old_object,
        min(coalesce(CASE whole WHEN 'record' THEN coalesce(record_name, object) END, subject))
            FILTER (is_new) AS new_object,
        max(changed_at) AS changed_at
    FROM owned
    WHERE whole IS NOT NULL
    GROUP BY site, thing, own_record, own_name
),
-- A value may take over from one of another predicate with the same relation, as "On sale" does from "Price".
named AS (
    SELECT
        *,
        CASE
            WHEN relation IS NOT NULL AND count(DISTINCT is_new) OVER (PARTITION BY site, holder, predicate) = 1
                THEN 'relation ' || relation
            ELSE 'predicate ' || predicate
        END AS field
    FROM owned
    WHERE whole IS NULL
),
differing AS (
    FROM named QUALIFY count(DISTINCT is_new) OVER (PARTITION BY site, holder, field, object) = 1
),
-- A value replaces another when they are the only two of their field, or of its place on a page.
placed AS (
    SELECT *, CASE WHEN count(*) OVER (PARTITION BY site, holder, field) > 2 THEN (page, section, record) END AS place
    FROM differing
),
marked AS (
    SELECT *, count(*) OVER rivals = 2 AND count_if(is_new) OVER rivals = 1 AS is_paired
    FROM placed
    WINDOW rivals AS (PARTITION BY site, holder, field, place)
),
of_values AS (
    SELECT
        site, thing,
        arg_max(page, is_new) AS page, arg_max(entity, is_new) AS entity, arg_max(subject, is_new) AS subject,
        arg_max(predicate, is_new) AS predicate, arg_max(relation, is_new) AS relation,
        arg_max(page_type, is_new) AS page_type, arg_max(record, is_new) AS own_record,
        arg_max(record_name, is_new) AS own_name,
        max(object) FILTER (NOT is_new) AS old_object, max(object) FILTER (is_new) AS new_object,
        max(number) FILTER (NOT is_new) AS old_number, max(number) FILTER (is_new) AS new_number,
        max(changed_at) AS changed_at
    FROM marked
    GROUP BY site, thing, holder, field, place, CASE WHEN NOT is_paired THEN (is_new, object) END
),
renamings AS (
    SELECT
        site, thing, 'name' AS predicate, 'name' AS relation, min(page) FILTER (is_new) AS page,
        min(entity) FILTER (is_new) AS entity, min(owned.subject) FILTER (is_new) AS subject,
        min(owned.subject) FILTER (NOT is_new) AS old_object, min(owned.subject) FILTER (is_new) AS new_object,
        min(changed_at) FILTER (is_new) AS changed_at, min(page_type) FILTER (is_new) AS page_type
    FROM owned
    GROUP BY site, thing
    HAVING old_object <> new_object
)
SELECT
    site, page, entity, subject, predicate,
    CASE WHEN old_object IS NULL THEN 'added' WHEN new_object IS NULL THEN 'removed' ELSE 'changed' END AS change,
    old_object, new_object, old_number, new_number, changed_at, relation, own_record AS record, own_name AS record_name,
    page_type
FROM (
    FROM of_values
    UNION ALL BY NAME
    FROM of_wholes
    UNION ALL BY NAME
    FROM renamings ANTI JOIN of_values USING (site, thing, old_object, new_object)
)
ORDER BY
    abs(new_number - old_number) / nullif(greatest(abs(new_number), abs(old_number)), 0) DESC NULLS LAST,
    old_object IS NULL, new_object IS NULL, site, page, subject, record, predicate, old_object, new_object;
