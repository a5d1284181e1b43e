SELECT 'agreement', agreed / nullif(held_out, 0), held_out < 20 OR pages < 4, format('{} of {}', agreed, held_out)
FROM model, about
UNION ALL
SELECT 'boilerplate_share', leaked / nullif(boilerplate, 0), boilerplate < 80, format('{} of {}', leaked, boilerplate)
FROM model;
