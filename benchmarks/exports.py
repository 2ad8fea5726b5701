"""How fast links are written and read in each format, and how much memory writing them takes."""

import argparse
import json
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from reasoning.formats.links.reading import read_links
from reasoning.formats.links.writing import FORMATS, write_links
from reasoning.links import Link, Status


def made_up(number: int) -> Link:
    source, target = f"http://example.org/resource/Café_{number}", f"http://www.wikidata.org/entity/Q{number + 1}"
    when = datetime.fromtimestamp(1.7e9 + number, UTC)
    return Link(source, target, Status.CONFIRMED, 0.9, f"Café {number}", f"Cafe {number}", "curator", when)


def measure(suffix: str, count: int) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"links{suffix}")
        peak, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
        write_links(map(made_up, range(count)), path)
        added, written = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak, time.process_time()
        if len(read_links(path)) != count:
            raise SystemExit(f"{suffix}: links were lost")
        return {"write_s": written - start, "write_mb": added / 1024, "read_s": time.process_time() - written}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=100_000)
    count, figures = parser.parse_args().links, {}
    print(f"{'format':<12}{'write, CPU s':>14}{'added MB':>10}{'read, CPU s':>13}")
    # A process for each format, since a process's peak memory never falls.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for suffix in (format_.suffix for format_ in FORMATS):
            row = figures[suffix] = pool.submit(measure, suffix, count).result()
            print(f"{suffix:<12}{row['write_s']:>14.1f}{row['write_mb']:>10.0f}{row['read_s']:>13.1f}", flush=True)
    print(json.dumps({"links": count, "formats": figures}))


if __name__ == "__main__":
    main()
