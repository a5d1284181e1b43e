DELETE FROM triples WHERE site = getvariable('site');
DELETE FROM records WHERE site = getvariable('site');
DELETE FROM absences WHERE site = getvariable('site');
DELETE FROM sites WHERE site = getvariable('site');
DELETE FROM site_origins WHERE site = getvariable('site');
DELETE FROM site_contents WHERE site = getvariable('site');
