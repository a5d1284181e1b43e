"""Internal. Product list pages: classification, segmentation and attributes."""
