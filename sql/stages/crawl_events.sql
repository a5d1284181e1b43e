-- A crawl's events as they come, before crawl_compare.sql reads them against the published version.

CREATE TEMP TABLE captured (
    page VARCHAR, url VARCHAR, snapshot VARCHAR, charset VARCHAR, etag VARCHAR, last_modified VARCHAR, notes VARCHAR,
    captured_at TIMESTAMP, style_sheets STRUCT(href VARCHAR, snapshot VARCHAR)[]
);
CREATE TEMP TABLE confirmed (page VARCHAR);
CREATE TEMP TABLE moved (page VARCHAR, successor VARCHAR);
CREATE TEMP TABLE not_read (page VARCHAR, outcome VARCHAR, reason VARCHAR);
