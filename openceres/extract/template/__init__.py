"""Internal. What a site's pages have in common."""
