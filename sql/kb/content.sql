-- A digest of all that the KB takes from a version's `spans` and `site_pages`, but for what renew_site.sql sets.

SELECT [
    (SELECT sum(hash(own)) FROM (SELECT * EXCLUDE (last_seen, snapshot, evidence) FROM spans) AS own),
    (SELECT sum(hash(own)) FROM (SELECT page, id_name, addresses FROM site_pages) AS own)
]::VARCHAR;
