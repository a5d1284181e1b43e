"""The review sheet: a site's templates as a list of parts, whose verdicts become corrections in the site file."""
