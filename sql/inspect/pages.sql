-- A run's pages, with what was extracted from each.

SELECT page, url, snapshot, change, done.kind, subject, coalesce(facts, 0) AS facts
FROM crawl.pages
LEFT JOIN extract.pages AS done USING (page)
LEFT JOIN (SELECT page, min_by(subject, position) AS subject, count(*) AS facts FROM extract.facts GROUP BY page)
    USING (page)
