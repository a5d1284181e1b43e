-- Marks the facts that the model was trained on with where their label came from.

UPDATE facts
SET origin = labelled.origin
FROM (
    SELECT page, value, max(CASE WHEN origin IN ('layout', 'markup', 'propagation') THEN origin ELSE 'seed' END) AS origin
    FROM propagate.labels
    GROUP BY page, value
) AS labelled
WHERE facts.page = labelled.page AND facts.object = labelled.value AND facts.item IS NULL AND facts.basis = 'label';
