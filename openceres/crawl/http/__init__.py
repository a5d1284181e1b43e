"""Internal. Fetching one URL within the address policy, robots.txt and the size limits."""
