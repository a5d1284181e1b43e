WITH then_by_page AS (
    SELECT page, count(*) AS facts FROM baseline GROUP BY page
),
compared AS (
    SELECT
        count(*) AS pages,
        sum(then_by_page.facts) AS facts_then,
        sum(coalesce(now.facts, 0)) AS facts_now,
        count(*) FILTER (now.facts IS NULL) AS emptied,
        min(page) FILTER (now.facts IS NULL) AS emptied_example
    FROM then_by_page
    LEFT JOIN (SELECT page, count(*) AS facts FROM facts GROUP BY page) AS now USING (page)
),
-- Numbers and dates may all change in one night. The suites over the values judge those.
retiring AS (
    SELECT count(*) AS facts, count(*) FILTER (NOT kept) AS retired, count(*) FILTER (updated AND NOT kept) AS updated
    FROM baseline
),
items AS (
    SELECT
        page,
        bool_or(label = 'product_name') AS named,
        bool_or(label = 'purchase_link') AS linked
    FROM facts
    WHERE item IS NOT NULL AND page IN (SELECT page FROM pages WHERE kind = 'list')
    GROUP BY page, item
),
counts AS (
    SELECT
        (SELECT count(*) FROM facts) AS facts,
        (SELECT count(*) FROM pages) AS pages,
        (SELECT count(*) FROM failed) AS failed,
        (SELECT min(page || ': ' || reason) FROM failed) AS failure,
        (SELECT count(*) FROM pages WHERE kind = 'list') AS list_pages,
        *
    FROM about
)
-- A site of list pages may rightly have none.
SELECT 'triples', facts, kind = 'list' AND pages > 0 AND NOT site_had_facts, format('from {} pages', pages) FROM counts
UNION ALL
SELECT 'unread_share', failed / nullif(pages + failed, 0), failed < 3, failure FROM counts
UNION ALL
SELECT 'duplicate_triples', count(*) - count(DISTINCT id), false, NULL FROM facts
UNION ALL
SELECT
    'triples_per_page_ratio', facts_now / facts_then, facts_then - facts_now < 10,
    format('{:.1f} now, {:.1f} then', facts_now / pages, facts_then / pages)
FROM compared
UNION ALL
SELECT
    'emptied_share', emptied / nullif(pages, 0), emptied < 3,
    format('{} of {} pages, such as {}', emptied, pages, emptied_example)
FROM compared
UNION ALL
SELECT
    'retired_share', retired / nullif(facts, 0), retired < 20 OR 2 * (retired - updated) < facts,
    format('{} of {} facts', retired, facts)
FROM retiring
UNION ALL
SELECT 'items_per_page', count(*) / nullif(count(DISTINCT page), 0), count(DISTINCT page) < 3, NULL FROM items
UNION ALL
SELECT 'named_share', avg(named::INTEGER), (SELECT list_contains(dropped, 'product_name') FROM about), NULL FROM items
UNION ALL
SELECT
    'linked_share', avg(linked::INTEGER),
    count(*) < 30 OR (SELECT list_contains(dropped, 'purchase_link') FROM about), NULL
FROM items;
