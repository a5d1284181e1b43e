"""What a page declares about its topic in markup and embedded JSON."""
