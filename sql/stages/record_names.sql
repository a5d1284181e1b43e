-- Adds to a table of facts the `record_name` of each cell, which is its record's first cell with a letter.
CREATE OR REPLACE TEMP MACRO with_record_names(given) AS TABLE
SELECT COLUMNS(lambda name: name <> 'record_name' AND name <> 'first_cell'), first_cell AS record_name
FROM query_table(given)
LEFT JOIN (
    SELECT page, record, arg_min(object, position) AS first_cell
    FROM query_table(given)
    WHERE record IS NOT NULL AND regexp_matches(object, '\pL')
    GROUP BY ALL
) USING (page, record);
