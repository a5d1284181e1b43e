-- On withheld pages a trial model found `agreed` of `held_out` known facts, and `boilerplate` of its `facts` were none.
CREATE TABLE model (id VARCHAR, held_out INTEGER, agreed INTEGER, stored VARCHAR, facts INTEGER, boilerplate INTEGER);

CREATE TABLE about (pages INTEGER, fields BIGINT, optional BOOLEAN);
