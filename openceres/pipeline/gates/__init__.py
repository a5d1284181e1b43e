"""Internal. The data-quality gate that follows each stage."""
