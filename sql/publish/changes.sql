-- The changes from the facts in `once_current` to those in `now_current`. Needs kb/pair_changes.sql.

WITH went_or_came AS (
    SELECT true AS is_new, * FROM now_current ANTI JOIN once_current USING (id)
    UNION ALL BY NAME
    SELECT false AS is_new, * FROM once_current ANTI JOIN now_current USING (id)
),
of_their_pages AS (
    SELECT
        '' AS site, page, item, record, record_name, NULL AS entity, subject, predicate, section, relation, object,
        number, page_type, is_new, NULL AS changed_at
    FROM (
        FROM went_or_came
        UNION ALL BY NAME
        FROM now_current SEMI JOIN went_or_came USING (page) ANTI JOIN went_or_came AS same USING (id)
    )
)
SELECT * EXCLUDE (site, entity, changed_at) FROM paired_changes(of_their_pages)
