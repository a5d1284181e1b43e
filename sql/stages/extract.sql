-- Every fact of every page read, also those taken over from unchanged pages. `label` is the predicate before the site
-- file's renaming. `origin` is seed, layout, propagation or model. A fact with a `record` is a record's cell.
CREATE TABLE facts (
    id VARCHAR, page VARCHAR, position INTEGER, item INTEGER, subject VARCHAR, predicate VARCHAR, section VARCHAR[],
    object VARCHAR, object_url VARCHAR, relation VARCHAR, number DOUBLE, unit VARCHAR, date DATE, confidence DOUBLE,
    xpath VARCHAR, snapshot VARCHAR, model VARCHAR, label VARCHAR, label_xpath VARCHAR, subject_xpath VARCHAR,
    origin VARCHAR, basis VARCHAR, term VARCHAR, record INTEGER
);

-- `kind` is list for a round-up, detail for any other page with facts, or other.
-- `recipe` stands for the models and rules used.
CREATE TABLE pages (page VARCHAR, kind VARCHAR, model VARCHAR, recipe VARCHAR, reused BOOLEAN);

CREATE TABLE failed (page VARCHAR, reason VARCHAR);

-- The published facts of the same pages, less those that the site file now rules out, for the gate to compare with.
-- A fact is `kept` when it was extracted again, and `filled` when its label or its value was.
CREATE TABLE baseline (page VARCHAR, label VARCHAR, kept BOOLEAN, filled BOOLEAN);

CREATE TABLE about (kind VARCHAR, site_had_facts BOOLEAN, dropped VARCHAR[]);
