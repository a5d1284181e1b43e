-- Users' tables. Each is a view in this schema, made by openceres/kb/tables/views.py.
CREATE SCHEMA tables;

-- Each table's file, as JSON.
CREATE TABLE table_files (name VARCHAR, definition VARCHAR);

-- What fills a column on a site, the lowest `rank` first. `kind` is subject, page, fact or record. The choice holds for
-- as long as the column has this `definition`.
CREATE TABLE table_sources (
    table_name VARCHAR, site VARCHAR, column_name VARCHAR, definition VARCHAR, rank INTEGER, kind VARCHAR,
    predicate VARCHAR, section VARCHAR[]
);

-- A link may lead to a redirect, so an address that is written out goes first.
CREATE MACRO link_in(object, object_url) AS CASE
    WHEN regexp_full_match(object, 'https?://\S*[^\s.…]') THEN object
    WHEN object_url IS NOT NULL THEN object_url
    WHEN regexp_full_match(object, '([\w-]+\.)+[a-z]{2,}(/\S*)?') THEN object
END;

-- Null for a number that has another measure, or no unit.
CREATE MACRO in_unit(number, unit, given_measure, given_size, wanted) AS CASE
    WHEN unit = wanted THEN number
    ELSE printf('%.6g', number * given_size / (
        SELECT min(known.size) FROM main.known_units AS known
        WHERE known.spelling = unit_spelling(wanted, '') AND known.measure = given_measure
    ))::DOUBLE
END;

-- The page types of a site that give a table its rows.
CREATE TABLE table_page_types (table_name VARCHAR, site VARCHAR, page_type VARCHAR);
