SELECT 'labels', (SELECT count(*) FROM labels), optional, NULL FROM about
UNION ALL
SELECT 'labelled_share', (SELECT count(DISTINCT (page, value_field)) FROM labels) / nullif(fields, 0), false, NULL
FROM about;
