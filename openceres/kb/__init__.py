"""Internal. Seeds, publishing, history and export."""
