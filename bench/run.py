"""Times bijex beside its peers, checks the answers, and rewrites docs/performance.md.

A run that is cut down by --quick, --families or --sizes only prints its tables.
"""

import argparse
import importlib
import multiprocessing
import os
import sys
from pathlib import Path

from families import FAMILIES
from report import MissingInputError, Settings, conditions, rewrite_section

HERE = Path(__file__).resolve().parent
SUITES = sorted(path.stem for path in (HERE / "suites").glob("[a-z]*.py"))


def parse_arguments() -> tuple[list[str], Settings]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, help="default: all")
    parser.add_argument(
        "--families", nargs="+", choices=FAMILIES, metavar="NAME", help="of dense: %(choices)s"
    )
    parser.add_argument("--sizes", nargs="+", type=int, metavar="N", help="of dense")
    parser.add_argument("--quick", action="store_true", help="small sizes, to try the suites out")
    parser.add_argument("--lapx", type=Path, help="the folder that lapx was installed into")
    parser.add_argument("--command", type=Path, help="the bijex command")
    parser.add_argument("--docs", type=Path, help="rewrite the page in this folder, on any run")
    options = vars(parser.parse_args())
    is_narrowed = options["families"] or options["sizes"]
    suites = options.pop("suites") or (["dense"] if is_narrowed else SUITES)
    if not (options["docs"] or options["quick"] or is_narrowed):
        options["docs"] = HERE.parent / "docs"
    data = os.environ.get("BIJEX_DATA")
    return suites, Settings(**options, data=Path(data) if data else None)


def run_suite(name: str, settings: Settings) -> None:
    suite = importlib.import_module(f"suites.{name}")
    text = f"{suite.run(settings)}\n\n{conditions(settings, suite.PACKAGES)}"
    print(f"\n{text}\n", flush=True)
    if settings.docs:
        rewrite_section(settings.docs / getattr(suite, "PAGE", "performance.md"), name, text)


def try_suite(name: str, settings: Settings) -> None:
    print(f"## {name}", flush=True)
    try:
        run_suite(name, settings)
    except MissingInputError as reason:
        print(f"Skipped: {reason}\n")
    except RuntimeError as error:
        sys.exit(f"Failed: {error}\n")


def main() -> int:
    """Each suite has a process of its own, as memory that one kept would flatter the next."""
    suites, settings = parse_arguments()
    status = 0
    for name in suites:
        child = multiprocessing.get_context("fork").Process(target=try_suite, args=(name, settings))
        child.start()
        child.join()
        status |= child.exitcode != 0
    return status


if __name__ == "__main__":
    sys.exit(main())
