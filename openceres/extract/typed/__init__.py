"""Internal. Gives a fact its relation, and its value a number, a date or a term."""
