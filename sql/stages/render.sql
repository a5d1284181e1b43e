-- The pages to learn from. `chosen` ones were given to the browser, and `problem` says why one was not rendered.
CREATE TABLE sample (
    page VARCHAR, template INTEGER, fields INTEGER, chosen BOOLEAN, rendered BOOLEAN, problem VARCHAR
);

CREATE TABLE boxes (
    page VARCHAR, field INTEGER, "left" DOUBLE, top DOUBLE, "right" DOUBLE, bottom DOUBLE, font VARCHAR, size DOUBLE,
    weight INTEGER, align VARCHAR, is_struck BOOLEAN
);

-- `reason` is why the site is learned. `odd_labels` are those that called for it. `list_pages` were set aside.
CREATE TABLE about (reason VARCHAR, templates VARCHAR, odd_labels VARCHAR[], list_pages INTEGER, site_pages BIGINT);
