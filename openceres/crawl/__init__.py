"""Internal. From a source to its pages."""
