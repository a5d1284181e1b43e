-- The facts of the KB, attached as `knowledge`, that may serve as seeds.

SET search_path = 'kb,knowledge';

-- A relation that linking found would become a seed's, which linking can never take back.
CREATE TEMP VIEW published AS
FROM knowledge.triples ANTI JOIN knowledge.shared_relations USING (site, predicate) WHERE retired_at IS NULL;

-- Linking has a key for each thing's name, so the millions of subjects need not be compared with `names` one by one.
CREATE TEMP TABLE subjects_like_names AS
SELECT DISTINCT subject FROM knowledge.linking.things
WHERE thing IN (
    SELECT thing FROM knowledge.linking.keys
    WHERE kind = 'name' AND key IN (SELECT unnest([text_key(name), text_key(given_name_first(name))]) FROM names)
);
