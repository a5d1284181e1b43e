"""Internal. What is learned about a site, as a small program that runs on each page."""
