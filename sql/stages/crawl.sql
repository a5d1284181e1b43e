-- The pages that this run read. `change` is new, changed, moved or unchanged. `kind`, `model` and `recipe` tell how the
-- page's published facts were extracted. `id_name` goes into its facts' ids, and stays when the page moves.
CREATE TABLE pages (
    page VARCHAR, url VARCHAR, snapshot VARCHAR, charset VARCHAR, etag VARCHAR, last_modified VARCHAR, notes VARCHAR,
    captured_at TIMESTAMP, style_sheets STRUCT(href VARCHAR, snapshot VARCHAR)[], seen_at TIMESTAMP, change VARCHAR,
    kind VARCHAR, model VARCHAR, recipe VARCHAR, id_name VARCHAR,
    addresses STRUCT(own VARCHAR, copies VARCHAR, language VARCHAR)
);

-- Where each page's and style sheet's bytes lie.
CREATE TABLE blobs (
    snapshot VARCHAR, pack VARCHAR, start BIGINT, length BIGINT, size BIGINT, url VARCHAR, charset VARCHAR
);

-- `outcome` is gone, skipped or failed.
CREATE TABLE left_out (page VARCHAR, outcome VARCHAR, reason VARCHAR);

-- Pages that were never published, and whose last capture in an archive says that they are gone.
CREATE TABLE absent (page VARCHAR);

-- For each of the first reasons, the start of what came in place of one page.
CREATE TABLE answers (page VARCHAR, reason VARCHAR, body BLOB, charset VARCHAR);

-- The URLs for which there was no time. The next crawl goes on with them.
CREATE TABLE pending (url VARCHAR, depth INTEGER);

CREATE TABLE seeds (subject VARCHAR, predicate VARCHAR, object VARCHAR);

-- `unreached` counts the known pages of which the crawl said nothing, as when it was cut short.
CREATE TABLE about (
    began_at TIMESTAMP, replayed_to TIMESTAMP, cut_short VARCHAR, unreached BIGINT, last_pages_read BIGINT
);

CREATE VIEW stored_pages AS
SELECT pages.*, pack, start, length, size FROM pages JOIN blobs USING (snapshot);
