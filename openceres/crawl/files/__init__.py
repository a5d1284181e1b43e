"""Internal. Pages that someone saved: folders, archives and WARC files."""
