SELECT 'agreement', agreed / nullif(held_out, 0), held_out < 20 OR pages < 4, format('{} of {}', agreed, held_out)
FROM model, about
UNION ALL
SELECT 'boilerplate_share', boilerplate / nullif(facts, 0), facts < 10, format('{} of {}', boilerplate, facts) FROM model;
