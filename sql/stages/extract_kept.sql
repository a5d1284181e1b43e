-- The published facts that this run gives again.
SELECT count(*) FROM old_spans SEMI JOIN facts USING (page, subject, label, object) WHERE until IS NULL;
