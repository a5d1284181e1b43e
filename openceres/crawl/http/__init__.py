"""Internal. Crawling a site over HTTP. All but `process` runs in the crawl's own process."""
