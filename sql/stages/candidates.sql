CREATE TABLE pairs (
    id BIGINT, page VARCHAR, label VARCHAR, value VARCHAR, label_field INTEGER, value_field INTEGER, slot VARCHAR,
    features DOUBLE[]
);

-- The full method's slots, each with its first `score`. `template` is JSON, and has the model's marks.
CREATE TABLE slots (id BIGINT, label VARCHAR, basis VARCHAR, pages INTEGER, score DOUBLE);
CREATE TABLE template (data VARCHAR);

-- Learning is `optional` on a site that has list pages to publish.
CREATE TABLE about (pages INTEGER, fields BIGINT, optional BOOLEAN);
