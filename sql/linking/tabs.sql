-- Gives a key to the pages in `site_things` that may be parts of one thing: its overview, its specifications, page 2 of
-- its reviews. They have one name and one address, but for the words of their tabs.

CREATE OR REPLACE TEMP MACRO tab_words() AS
'(overview|summary|details?|description|features|specs?|specifications?|tech(nical)?[ _-]?(specs|data|details)'
|| '|((customer|user)[ _-]?)?reviews?|ratings|comments|questions|photos|gallery|videos|pictures|stat(istic)?s|cast'
|| '|credits|characters|episodes|history|offers|downloads|bewertungen|technische[ _-]daten|avis|fiche[ _-]technique'
|| '|opiniones|avalia(ço|co|çõ)es|recensioni|opinie|характеристики|отзывы)';

CREATE OR REPLACE TEMP MACRO without_tab(page) AS bare_path(regexp_replace(
    bare_path(page), '([/_-]' || tab_words() || ')?([/_-]page[/_-]?\d+)?$|/' || tab_words() || '/\d$', '', 'i'
)) || regexp_replace(
    replace(regexp_extract(page, '\?[^#]*'), '?', '&'), '&((tab|view|section)=[^&]*|(page|paged|offset)=\d+)', '', 'gi'
);

CREATE OR REPLACE TEMP MACRO name_without_tab(subject) AS text_key(regexp_replace(
    subject,
    '^' || tab_words() || '(:| of| for| zu| de| -| –) |(\W+' || tab_words() || ')?(\W+(page|seite|página) \d+( \w+ \d+)?\)?)?$',
    '', 'gi'
));

CREATE OR REPLACE TEMP TABLE site_tabs AS
WITH topics AS (
    SELECT thing, page, without_tab(page) AS path, name_without_tab(subject) AS name FROM site_things WHERE item IS NULL
),
keyed AS (
    SELECT thing, path, name FROM topics
    UNION
    -- Any other tab is known by its name. But an album may have that of its band, and then has it in its address too.
    SELECT below.thing, above.path, name
    FROM (SELECT thing, page, name, unnest(paths_above(page)) AS path FROM topics) AS below
    JOIN topics AS above USING (path, name)
    WHERE NOT contains(text_key(bare_path(below.page)[length(path) + 1:]), name)
        AND NOT regexp_matches(page_path(below.page)[length(path) + 1:], '\d')
)
SELECT thing, path || ' ' || name AS key FROM keyed QUALIFY count(*) OVER (PARTITION BY path, name) > 1;
