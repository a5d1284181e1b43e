-- Gathers `cells` into `columns` and their `contents`. With `typed`, a heading whose cells are mostly one number or one
-- date has that type. It is followed by a column for the unit, and one for the text of the cells that are not.

CREATE TABLE whole_cells AS
WITH read AS (
    SELECT row, heading, position, object, number, unit, date, NULL AS measure, NULL AS size
    FROM cells WHERE number IS NULL
    UNION ALL
    SELECT row, heading, position, object, number, unit, date, reading.measure, reading.size
    FROM with_readings(cells)
    WHERE number IS NOT NULL
),
usual_units AS (
    SELECT heading, measure, unit AS usual_unit, size AS usual_size
    FROM read
    WHERE size IS NOT NULL
    GROUP BY heading, measure, unit, size
    QUALIFY row_number() OVER (PARTITION BY heading, measure ORDER BY count(*) DESC, unit) = 1
),
converted AS (
    SELECT read.* REPLACE (
        if(size <> usual_size, printf('%.6g', number * size / usual_size)::DOUBLE, number) AS number,
        coalesce(usual_unit, unit) AS unit
    )
    FROM read
    LEFT JOIN usual_units USING (heading, measure)
)
SELECT
    row, heading, min(position) AS position, list(object ORDER BY position) AS texts,
    CASE WHEN count(number) = count(*) AND min(number) = max(number) THEN min(number) END AS one_number,
    CASE WHEN one_number IS NOT NULL THEN arg_min(unit, position) END AS one_unit,
    CASE WHEN count(date) = count(*) AND min(date) = max(date) THEN min(date) END AS one_date
FROM converted
GROUP BY row, heading;

CREATE TABLE headings AS
SELECT
    heading,
    row_number() OVER (ORDER BY if(getvariable('by_name'), lower(heading), ''), count(*) DESC, min(position)) AS rank,
    CASE
        WHEN getvariable('typed') AND 2 * count(one_number) >= count(*) THEN 'number'
        WHEN getvariable('typed') AND 2 * count(one_date) >= count(*) THEN 'date'
        ELSE 'text'
    END AS type
FROM whole_cells
GROUP BY heading;

CREATE TABLE contents AS
WITH headed AS (
    SELECT
        *,
        CASE type WHEN 'number' THEN one_number IS NOT NULL WHEN 'date' THEN one_date IS NOT NULL ELSE true END AS fits
    FROM whole_cells
    JOIN headings USING (heading)
)
SELECT row, 3 * rank AS place, heading AS name, type, texts, one_number, one_date FROM headed WHERE fits
UNION ALL
SELECT row, 3 * rank + 1, heading || ' unit', 'text', [one_unit], NULL, NULL
FROM headed WHERE type = 'number' AND one_unit IS NOT NULL
UNION ALL
SELECT row, 3 * rank + 2, heading || ' text', 'text', texts, NULL, NULL FROM headed WHERE NOT fits;

CREATE TABLE columns AS
SELECT place, name, if(type = 'text' AND max(len(texts)) > 1, 'texts', type) AS type
FROM contents GROUP BY place, name, contents.type;
