"""Internal. A site's settings, its file, and the home that holds it."""
