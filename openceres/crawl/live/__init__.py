"""Internal. Crawling a live site: what to visit, and what each answer means."""
