-- Shows the published version, with all its history, under the names that a correction has given its facts.
-- `renamed_facts` are those that were seen with a published id, and another predicate or subject.

CREATE TEMP TABLE renamed_places AS
SELECT place, predicate AS placed_predicate, min(new_predicate) AS new_placed_predicate
FROM renamed_facts WHERE predicate <> new_predicate GROUP BY ALL;

-- A label that has one new name, and has kept its old one nowhere, takes that at its former places too.
CREATE TEMP TABLE renamed_predicates AS
SELECT label, predicate, min(new_predicate) AS new_predicate
FROM renamed_facts ANTI JOIN seen_facts USING (label, predicate)
WHERE predicate <> new_predicate GROUP BY ALL HAVING count(DISTINCT new_predicate) = 1;

CREATE TEMP TABLE renamed_subjects AS
SELECT page, subject, min(new_subject) AS new_subject
FROM renamed_facts WHERE subject <> new_subject GROUP BY ALL HAVING count(DISTINCT new_subject) = 1;

ALTER VIEW old_spans RENAME TO unrenamed_spans;
CREATE TEMP VIEW old_spans AS
SELECT unrenamed_spans.* REPLACE (
    coalesce(new_subject, subject) AS subject, coalesce(new_placed_predicate, new_predicate, predicate) AS predicate
)
FROM unrenamed_spans
LEFT JOIN renamed_places ON place = place_of(label, section, item, record, page_type) AND placed_predicate = predicate
LEFT JOIN renamed_predicates USING (label, predicate)
LEFT JOIN renamed_subjects USING (page, subject);
