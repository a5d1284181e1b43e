"""Internal. Running a live page's scripts in Chromium."""
