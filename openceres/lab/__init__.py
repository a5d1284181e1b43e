"""Internal. Scoring, comparison and the training of the shipped models. No nightly run imports it."""
