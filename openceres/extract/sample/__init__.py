"""Reads a site's sample pages as pieces, and measures how they recur. It knows nothing of facts."""
