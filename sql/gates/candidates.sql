WITH counts AS (SELECT (SELECT count(*) FROM pairs) AS pairs, * FROM about)
SELECT 'candidates_per_page', pairs / pages, optional, NULL FROM counts
UNION ALL
SELECT 'candidates_per_field', pairs / nullif(fields, 0), false, NULL FROM counts;
