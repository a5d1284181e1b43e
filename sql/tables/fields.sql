-- The fields of the variables `site` and `page_types`, each with the types of column that half of its values suit.

CREATE OR REPLACE TEMP VIEW field_values AS
SELECT * REPLACE (coalesce(section, []) AS section)
FROM (SELECT 'fact' AS kind, * FROM current_triples UNION ALL BY NAME SELECT 'record' AS kind, * FROM current_records)
WHERE site = getvariable('site') AND list_contains(getvariable('page_types'), page_type);

SELECT
    kind, predicate, section, mode(relation), count(DISTINCT hash(page, item, record)),
    ['text', 'list']
        || if(2 * count(number) >= count(*), ['number', 'money', 'quantity'], [])
        || if(2 * count(date) >= count(*), ['date'], [])
        || if(2 * count(term) >= count(*), ['boolean'], [])
        || if(2 * count(link_in(object, object_url)) >= count(*), ['url'], []),
    list(DISTINCT page_type)
FROM field_values
GROUP BY kind, predicate, section;
