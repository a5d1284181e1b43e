-- All the labels to train on.
CREATE TABLE labels (
    pair BIGINT, origin VARCHAR, score DOUBLE, relation VARCHAR, page VARCHAR, label VARCHAR, value VARCHAR,
    value_field INTEGER
);

CREATE TABLE about (pages INTEGER, fields BIGINT, optional BOOLEAN);
