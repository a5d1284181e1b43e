-- Copies a KB of format 1, attached as `earlier`, into an empty one.

INSERT INTO triples BY NAME SELECT * EXCLUDE (record, evidence) FROM upgraded('earlier.triples');
INSERT INTO absences BY NAME FROM earlier.absences;
INSERT INTO sites BY NAME FROM earlier.sites;
INSERT INTO site_origins SELECT site, site, [], NULL, true FROM sites;

-- Format 1 kept nothing of a page that linking needs.
CREATE TEMP VIEW no_pages AS SELECT '' AS page WHERE false;
CREATE TEMP VIEW site_pages AS FROM upgraded_pages('no_pages');
