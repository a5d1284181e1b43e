"""Internal. From a page's bytes to its text fields, and the renderer."""
