-- How the names of a site's pages stand to each other. They are URLs or saved paths.

CREATE OR REPLACE TEMP MACRO bare_path(page) AS regexp_replace(page, '(/index)?(\.\w{3,4})?/?([?#].*)?$', '');

-- The page without its ending, so that kettle.html, kettle/ and kettle/index.html are one.
CREATE OR REPLACE TEMP MACRO page_path(page) AS bare_path(page) || regexp_extract(page, '[?#].*');

-- The paths of the pages that it may be a tab of, the nearest first. A site's home page has no tabs.
CREATE OR REPLACE TEMP MACRO paths_above(page) AS list_filter(
    [
        array_to_string(string_split(bare_path(page), '/')[:-up - 1], '/')
        FOR up IN range(if(page_path(page) = bare_path(page), 1, 0), 5)
    ],
    lambda path: NOT regexp_full_match(path, '(https?:/*[^/]*)?')
);
