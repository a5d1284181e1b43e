"""Internal. Where pages, stage files and versions are kept: a folder or an S3 bucket."""
