"""Internal. Scoring against gold labels, and the systems that the papers compare."""
