"""Internal. The systems that are compared."""
