-- Gives a table of facts, in any format, the columns of the present one. The only items of format 1 were those of
-- round-ups, whose predicates the model names.

CREATE TEMP MACRO IF NOT EXISTS upgraded(facts) AS TABLE
SELECT * REPLACE (coalesce(basis, CASE WHEN item IS NULL THEN 'label' ELSE 'inferred' END) AS basis)
FROM (
    FROM query_table(facts)
    UNION ALL BY NAME
    SELECT
        NULL::VARCHAR AS basis, NULL::VARCHAR AS term, NULL::INTEGER AS record,
        NULL::STRUCT(
            relation VARCHAR, by_markup VARCHAR, by_label VARCHAR, by_value VARCHAR, term VARCHAR, is_sure_term BOOLEAN,
            number DOUBLE, unit VARCHAR, date DATE, clue VARCHAR, numbers DOUBLE[], dates DATE[]
        ) AS evidence
    WHERE false
);

-- The same for a table of pages. Format 1 had no `id_name` and no `addresses`.
CREATE TEMP MACRO IF NOT EXISTS upgraded_pages(pages) AS TABLE
SELECT * REPLACE (coalesce(id_name, page) AS id_name)
FROM (
    FROM query_table(pages)
    UNION ALL BY NAME
    SELECT NULL::VARCHAR AS id_name, NULL::STRUCT(own VARCHAR, copies VARCHAR, language VARCHAR) AS addresses
    WHERE false
);
