-- The extract gate's measure of the published facts that the pages still show. A few that are missed are put back.
SELECT 'reproduced_share', kept / nullif(kept + lost, 0), lost < 10, format('{} are missed, such as {}', lost, example)
FROM reproduction;
