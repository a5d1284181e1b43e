-- On withheld pages a trial model found `agreed` of `held_out` known facts, and gave as values `leaked` of the
-- `boilerplate` links and headings that every page has.
CREATE TABLE model (id VARCHAR, held_out INTEGER, agreed INTEGER, stored VARCHAR, boilerplate INTEGER, leaked INTEGER);

CREATE TABLE about (pages INTEGER, fields BIGINT, optional BOOLEAN);
