-- Forgets a site. What it was paired with is noted in `unsettled`, as its entity may now be another.

INSERT INTO unsettled
SELECT unnest([thing, other_thing]) FROM linking.pairs WHERE getvariable('site') IN (site, other_site);

DELETE FROM linking.pairs WHERE getvariable('site') IN (site, other_site);
DELETE FROM linking.matches WHERE getvariable('site') IN (site, other_site);
DELETE FROM linking.things WHERE site = getvariable('site');
DELETE FROM linking.places WHERE site = getvariable('site');
DELETE FROM linking.keys WHERE site = getvariable('site');
DELETE FROM linking.predicates WHERE site = getvariable('site');
DELETE FROM linking.rules WHERE site = getvariable('site');
