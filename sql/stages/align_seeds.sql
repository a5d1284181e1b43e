-- Looks up `names` among the subjects of the run's seed file and of other sites' `published` facts.

CREATE TEMP MACRO name_key(name) AS nullif(regexp_replace(lower(nfc_normalize(name)), '[^\pL\pM\pN]+', '', 'g'), '');

CREATE TEMP VIEW kb_seeds AS FROM published WHERE relation IS NOT NULL AND site <> getvariable('site');

CREATE TEMP VIEW named_kb_seeds AS
SELECT DISTINCT subject, relation AS predicate, object
FROM kb_seeds
WHERE subject IN (
    SELECT subject FROM subjects_like_names WHERE name_key(subject) IN (SELECT name_key(name) FROM names)
);

CREATE TEMP VIEW known_names AS
SELECT name
FROM names
WHERE name_key(name) IN (SELECT name_key(subject) FROM (SELECT subject FROM seeds UNION SELECT subject FROM named_kb_seeds));
