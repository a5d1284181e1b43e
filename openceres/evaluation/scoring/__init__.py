"""Internal. Scores against gold labels."""
