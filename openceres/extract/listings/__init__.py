"""Category pages, search results and rankings: an item for each card or row."""
