-- The extract gate's measure for each field of the site file, and for its subject.

SELECT
    'taught_loss', pages_lost / pages_then, pages_lost < least(3, (SELECT count(*) FROM pages)),
    format(
        '{} {} on {} of {} pages',
        if(name = '', 'the subject', format('the field "{}"', name)),
        if(selector IS NULL, 'is no longer found', format('has the selector {}, which matches nothing', selector)),
        pages_lost, pages_then
    ),
    if(name = '', 'the subject', name)
FROM taught
WHERE pages_then > 0
ORDER BY name;
