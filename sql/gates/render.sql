SELECT 'rendered_share', avg(rendered::INTEGER), count(*) < 3, min(problem) FROM sample WHERE chosen;
