SELECT 'topics', (SELECT count(*) FROM topics), optional, format('of {} pages', pages) FROM about
UNION ALL
SELECT 'seed_labels', (SELECT count(*) FROM labels), optional, NULL FROM about;
