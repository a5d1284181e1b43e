-- The facts that a run which was not published would exchange, as publish/changes.sql takes them.

CREATE TEMP VIEW now_current AS FROM with_record_names('extract.facts');

CREATE TEMP VIEW once_current AS
FROM old_spans
WHERE until IS NULL
    AND page IN (SELECT page FROM extract.pages UNION SELECT page FROM crawl.left_out WHERE outcome = 'gone');
