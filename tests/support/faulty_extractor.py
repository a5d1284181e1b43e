"""Stands in a worker for an extractor that some pages crash or hang."""

import os
import time

from openceres.pipeline.extraction import Extracted


def make():
    def extract(batch, schema):
        names = [stored["page"] for stored, _ in batch]
        print("a library that prints")
        if "crashes" in names:
            os.abort()
        if "hangs" in names:
            time.sleep(600)
        return Extracted(pages=names)

    return extract
