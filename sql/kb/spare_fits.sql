-- Whether the file attached as `spare` differs from the KB only in that it is behind with some sites.

SELECT NOT EXISTS (FROM spare.sites ANTI JOIN sites USING (site))
    AND NOT EXISTS (FROM kb_format EXCEPT FROM spare.kb_format)
    AND NOT EXISTS (FROM table_files EXCEPT FROM spare.table_files)
    AND NOT EXISTS (FROM spare.table_files EXCEPT FROM table_files);
