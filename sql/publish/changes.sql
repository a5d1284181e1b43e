-- The changes of values from the facts in `once_current` to those in `now_current`. Needs kb/pair_changes.sql.

WITH went_or_came AS (
    SELECT
        '' AS site, page, item, NULL AS entity, subject, predicate, section, relation, object, number, is_new,
        NULL AS changed_at
    FROM (
        SELECT true AS is_new, * FROM now_current ANTI JOIN once_current USING (id)
        UNION ALL BY NAME
        SELECT false AS is_new, * FROM once_current ANTI JOIN now_current USING (id)
    )
    WHERE record IS NULL
)
SELECT * EXCLUDE (site, entity, changed_at) FROM paired_changes(went_or_came)
