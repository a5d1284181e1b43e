-- Takes the bytes in `lost_blobs` out of the views of the published version, so that a crawl stores them again. A page
-- that needs them loses its validators, or the server would answer 304 and send nothing.

CREATE TEMP TABLE whole_blobs AS FROM old_blobs ANTI JOIN lost_blobs USING (snapshot);

CREATE TEMP TABLE pages_to_ask_for AS
WITH lacking AS (
    SELECT DISTINCT page, true AS is_lost
    FROM (SELECT page, snapshot FROM old_pages UNION SELECT page, unnest(style_sheets).snapshot FROM old_pages)
    SEMI JOIN lost_blobs USING (snapshot)
)
SELECT old_pages.* REPLACE (if(is_lost, NULL, etag) AS etag, if(is_lost, NULL, last_modified) AS last_modified)
FROM old_pages
LEFT JOIN lacking USING (page);

CREATE OR REPLACE TEMP VIEW old_blobs AS FROM whole_blobs;
CREATE OR REPLACE TEMP VIEW old_pages AS FROM pages_to_ask_for;
