-- How many facts are current in only one of a version and the KB.

SELECT count(*)
FROM (SELECT id FROM old_spans WHERE until IS NULL) AS in_version
FULL JOIN (
    SELECT id FROM current_triples WHERE site = $1 UNION ALL SELECT id FROM current_records WHERE site = $1
) AS in_kb USING (id)
WHERE in_version.id IS NULL OR in_kb.id IS NULL;
