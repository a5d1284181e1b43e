"""Internal. Stages, gates, the store and site settings."""
