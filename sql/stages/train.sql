-- Of `held_out` labels that a trial model did not see, it found `agreed`.
CREATE TABLE model (id VARCHAR, held_out INTEGER, agreed INTEGER, stored VARCHAR);

CREATE TABLE about (pages INTEGER, fields BIGINT, optional BOOLEAN);
