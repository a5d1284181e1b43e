"""Internal. Finds the pages that describe one real thing, and the predicates that say the same."""
