CREATE TABLE pairs (
    id BIGINT, page VARCHAR, label VARCHAR, value VARCHAR, label_field INTEGER, value_field INTEGER, slot VARCHAR,
    features DOUBLE[]
);

-- The full method's slots, each with its first `score`. `details` and `template` are JSON.
CREATE TABLE slots (
    id BIGINT, label VARCHAR, place VARCHAR, side VARCHAR, pages INTEGER, score DOUBLE, features FLOAT[], details VARCHAR
);
CREATE TABLE template (data VARCHAR);

-- Learning is `optional` on a site that has list pages to publish.
CREATE TABLE about (pages INTEGER, fields BIGINT, optional BOOLEAN);
