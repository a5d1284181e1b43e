"""Internal. Publishing, history, queries and export."""
