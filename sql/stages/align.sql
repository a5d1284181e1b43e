CREATE TABLE topics (page VARCHAR, subject VARCHAR, field INTEGER);

-- `origin` is a seed's source (file, markup, kb, published), or layout.
CREATE TABLE labels (
    pair BIGINT, origin VARCHAR, score DOUBLE, relation VARCHAR, page VARCHAR, label VARCHAR, value VARCHAR,
    value_field INTEGER
);

CREATE TABLE about (pages INTEGER, fields BIGINT, optional BOOLEAN);
