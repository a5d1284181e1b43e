-- A run's predicates, commonest first. The fill rate is among the pages that have any fact.

SELECT
    predicate,
    mode(label) AS label,
    max(relation) AS relation,
    list_sort(list(DISTINCT basis)) AS bases,
    record IS NOT NULL AS in_records,
    count(*) AS facts,
    count(DISTINCT page) AS pages,
    count(DISTINCT page) / (SELECT count(DISTINCT page) FROM extract.facts) AS fill_rate,
    avg(confidence) AS confidence,
    list_filter(min_by(object, id, 12), lambda value, n: list_position(min_by(object, id, 12), value) = n)[:3] AS samples,
    predicate NOT IN (SELECT predicate FROM old_spans WHERE until IS NULL) AS is_new
FROM extract.facts
GROUP BY predicate, in_records
ORDER BY pages DESC, avg(position), predicate;
