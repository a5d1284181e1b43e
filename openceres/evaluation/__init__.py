"""Internal. Scoring, and the papers' experiments. No nightly run imports it."""
