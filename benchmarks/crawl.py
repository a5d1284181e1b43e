"""Measures the CPU that each further page of a live site costs OpenCeres, and a Scrapy spider."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import spider
from benchmarks.corpus import find_pages, require_pages, write_corpus
from benchmarks.measure import command_cost
from benchmarks.parsel_scrapers import SCRAPERS
from demo.server import serving

_SIZES = (400, 2_400)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crawl", description=__doc__)
    parser.add_argument("pages", type=Path, help=f"the folder SITE/pages of one of {', '.join(SCRAPERS)}")
    folder = parser.parse_args().pages
    pages = require_pages(parser, folder)
    os.environ.pop("OPENCERES_STORE", None)
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as scratch:
        small, large = (_costs(pages, count, folder.parent.name, Path(scratch, str(count))) for count in _SIZES)
    print(f"| | CPU for {_SIZES[0]} pages | Each further page |\n|---|---|---|")
    for name in small:
        print(
            f"| {name} | {small[name]:.1f} s | {1000 * (large[name] - small[name]) / (_SIZES[1] - _SIZES[0]):.1f} ms |"
        )


def _costs(pages: list[Path], count: int, site: str, work: Path) -> dict[str, float]:
    served = write_corpus(pages, count, work / "www")
    links = "".join(f'<li><a href="{page.name}">{page.stem}</a>' for page in find_pages(served))
    (served / "index.html").write_text(f"<title>Index</title><ul>{links}</ul>")
    with serving(served) as root:
        # The pages link to much that is not served, and neither crawler asks for it.
        settings = {"source": root, "crawl": {"exclude": [rf"^(?!{root}([\w-]+\.html)?$)"]}}
        (work / "sites").mkdir()
        (work / "sites/benchmark.yaml").write_text(json.dumps(settings))
        ours = command_cost("run", "--site", "benchmark", "--home", work, log=work / "log").cpu_seconds
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        arguments = ["-a", f"start_url={root}", "-a", f"site={site}", "-o", work / "values.jsonl", "-L", "ERROR"]
        command = [sys.executable, "-m", "scrapy", "runspider", spider.__file__, "-s", "TELNETCONSOLE_ENABLED=0"]
        subprocess.run([*command, *map(str, arguments)], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{count} pages: {(work / 'log').read_text().splitlines()[-1]}", file=sys.stderr)
    print(f"  and {len((work / 'values.jsonl').read_text().splitlines()):,} values from Scrapy", file=sys.stderr)
    return {"OpenCeres": ours, "Scrapy": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


if __name__ == "__main__":
    main()
