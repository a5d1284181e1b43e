CREATE TABLE pairs (
    id BIGINT, page VARCHAR, label VARCHAR, value VARCHAR, label_field INTEGER, value_field INTEGER, slot VARCHAR,
    features DOUBLE[]
);

-- Learning is `optional` on a site that has list pages to publish.
CREATE TABLE about (pages INTEGER, fields BIGINT, optional BOOLEAN);
