"""Internal. Reading seed files."""
