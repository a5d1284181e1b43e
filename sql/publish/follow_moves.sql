-- Shows the published version with each page of `moves`, and all its history, under its new name.

ALTER VIEW old_spans RENAME TO unmoved_spans;
CREATE TEMP VIEW old_spans AS
SELECT unmoved_spans.* REPLACE (coalesce(successor, page) AS page) FROM unmoved_spans LEFT JOIN moves USING (page);

-- A page that once had the new name gives it up.
ALTER VIEW old_pages RENAME TO unmoved_pages;
CREATE TEMP VIEW old_pages AS
SELECT unmoved_pages.* REPLACE (coalesce(successor, page) AS page)
FROM unmoved_pages
LEFT JOIN moves USING (page)
WHERE successor IS NOT NULL OR page NOT IN (SELECT successor FROM moves);
