-- Where a fact stands, as far as a rule of the site file can tell.

CREATE OR REPLACE TEMP MACRO holder(item, record) AS
CASE WHEN record IS NOT NULL THEN 'records' WHEN item IS NOT NULL THEN 'items' ELSE 'topic' END;

CREATE OR REPLACE TEMP MACRO place_of(label, section, item, record, page_type) AS
hash(label, section, holder(item, record), page_type);
