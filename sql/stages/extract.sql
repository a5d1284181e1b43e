-- Every fact of every page read, also those taken over from unchanged pages. `label` is the predicate before the site
-- file's renaming. `origin` is seed, markup, layout, propagation or model. A fact with a `record` is a cell.
-- `evidence` is what the fact told on its own, before its slot was settled: see openceres/extract/typed/evidence.py.
CREATE TABLE facts (
    id VARCHAR, page VARCHAR, position INTEGER, item INTEGER, subject VARCHAR, predicate VARCHAR, section VARCHAR[],
    object VARCHAR, object_url VARCHAR, relation VARCHAR, number DOUBLE, unit VARCHAR, date DATE, confidence DOUBLE,
    xpath VARCHAR, snapshot VARCHAR, model VARCHAR, label VARCHAR, label_xpath VARCHAR, subject_xpath VARCHAR,
    origin VARCHAR, basis VARCHAR, term VARCHAR, record INTEGER,
    evidence STRUCT(
        relation VARCHAR, by_markup VARCHAR, by_label VARCHAR, by_value VARCHAR, term VARCHAR, is_sure_term BOOLEAN,
        number DOUBLE, unit VARCHAR, date DATE, clue VARCHAR, numbers DOUBLE[], dates DATE[]
    ),
    page_type VARCHAR
);

-- `kind` is list for a round-up, detail for any other page with facts, or other.
-- `recipe` stands for the models and rules used. For `addresses`, see openceres/page/addresses.py.
-- A page `lacks_cards` when some were left to their own pages, or all its facts to the page that it is a tab of.
CREATE TABLE pages (
    page VARCHAR, kind VARCHAR, model VARCHAR, recipe VARCHAR, reused BOOLEAN,
    addresses STRUCT(own VARCHAR, copies VARCHAR, language VARCHAR), lacks_cards BOOLEAN
);

-- The items of listings, and the empty tabs, that were left out because their own pages were read.
CREATE TABLE second_copies (page VARCHAR, subject VARCHAR);

CREATE TABLE failed (page VARCHAR, reason VARCHAR);

-- The published facts of the same pages, less those that the site file now rules out, for the gate to compare with.
-- A fact is `kept` when it was extracted again, `filled` when its label or its value was, and `updated` when it is a
-- number or a date and its subject still has one under that label.
CREATE TABLE baseline (page VARCHAR, label VARCHAR, kept BOOLEAN, filled BOOLEAN, updated BOOLEAN);

-- The values of common predicates that took another's place, or stand on a new page. `scope` is page, item or record.
-- `ratio` is to the old number. `shifted_from` is the label that had the value before, and `swapped_from` the page.
-- `sign` names what the change has that a right one seldom does: see extract_values.sql.
CREATE TABLE changed_values (
    scope VARCHAR, label VARCHAR, page VARCHAR, object VARCHAR, old_object VARCHAR, type VARCHAR, number DOUBLE,
    ratio DOUBLE, year DOUBLE, shifted_from VARCHAR, swapped_from VARCHAR, sign VARCHAR
);

-- What those predicates were like in the last good run. `slots` counts the things that had one, and `types` are its
-- usual types. `rising_value` is now at least twice as common as any value was then.
CREATE TABLE changed_predicates (
    scope VARCHAR, label VARCHAR, slots BIGINT, types VARCHAR[], low DOUBLE, high DOUBLE, first_year INTEGER,
    last_year INTEGER, is_amount BOOLEAN, rising_value VARCHAR
);

-- The subject of each page and item that both runs have. `sign` is edited or banner for such a change.
CREATE TABLE subjects (page VARCHAR, of_item BOOLEAN, old_subject VARCHAR, subject VARCHAR, sign VARCHAR);

-- The site file's fields, and with a blank `name` its subject. `entry` has the rule, as JSON. Of `pages_then` that were
-- read and had a value before, `pages_lost` have none now.
CREATE TABLE taught (
    name VARCHAR, selector VARCHAR, entry VARCHAR, is_new BOOLEAN, pages_then BIGINT, pages_lost BIGINT
);

-- The parsed pages on which each of those found a value.
CREATE TABLE taught_pages (page VARCHAR, name VARCHAR);

-- The published facts that the site file drops by section or value.
CREATE TABLE ruled_out (id VARCHAR);

-- The site's labels that a rule under `predicates` names, in any spelling.
CREATE TABLE ruled_labels (label VARCHAR);

-- Of the published facts that the pages still show, those that were `kept` and those that the wrapper `lost`.
CREATE TABLE reproduction (kept BIGINT, lost BIGINT, example VARCHAR);

-- In a run that accepts a held one, how many facts differ from those that were shown.
CREATE TABLE unshown (facts BIGINT, example VARCHAR);

CREATE TABLE about (kind VARCHAR, site_had_facts BOOLEAN, dropped VARCHAR[]);
