"""Internal. Learning and extraction for detail pages."""
