-- Applies the site files' rules anew, and gathers in `affected` all things whose entity may have changed.

CREATE TEMP VIEW ruled_ends AS SELECT unnest([thing, other_thing]) FROM linking.pairs WHERE reason = 'rule';

INSERT INTO unsettled FROM ruled_ends;
DELETE FROM linking.pairs WHERE reason = 'rule';

INSERT INTO linking.pairs BY NAME
SELECT DISTINCT
    a.thing_site AS site, a.thing, b.thing_site AS other_site, b.thing AS other_thing, 'rule' AS reason, a.verdict
FROM linking.ruled_things AS a
JOIN linking.ruled_things AS b ON a.site = b.site AND a.number = b.number
    AND (a.thing_site, a.thing) < (b.thing_site, b.thing);

INSERT INTO unsettled FROM ruled_ends;

CREATE TEMP TABLE affected AS
WITH RECURSIVE edges AS (
    SELECT unnest([thing, other_thing]) AS thing, unnest([other_thing, thing]) AS neighbour
    FROM linking.pairs
    WHERE verdict = 'same'
),
reached AS (
    SELECT thing FROM unsettled
    UNION
    SELECT neighbour FROM reached JOIN edges USING (thing)
)
FROM reached;
