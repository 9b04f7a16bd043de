"""SciPy's and lap's own tests, run from the installed packages with the functions swapped."""

import subprocess
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

SWAP_AND_RUN = """
import sys, bijex, lap, pytest, scipy.optimize, scipy.sparse.csgraph as csgraph
scipy.optimize.linear_sum_assignment = bijex.scipy.linear_sum_assignment
scipy.optimize.quadratic_assignment = bijex.scipy.quadratic_assignment
csgraph.min_weight_full_bipartite_matching = bijex.scipy.min_weight_full_bipartite_matching
lap.lapjv, lap.lapmod = bijex.lap.lapjv, bijex.lap.lapmod
pytest.main(sys.argv[1:])
"""

SUITES = [
    "scipy.optimize.tests.test_linear_assignment",
    "scipy.optimize.tests.test_quadratic_assignment",
    "scipy.sparse.csgraph.tests.test_matching",
    "lap.tests.test_lapjv",
    "lap.tests.test_lapmod",
    "lap.tests.test_arr_loop",
]


def only_pins_a_tie(case):
    """lap's test_square checks that the total is optimal, and then demands lap's own optimum."""
    failing_line = ">       assert np.all(ret[1] == expected[1])"
    return case.get("name").startswith("test_square[") and failing_line in case.findtext(
        "failure", ""
    )


def test_peers_own_tests_pass(tmp_path):
    report, settings = tmp_path / "report.xml", tmp_path / "pytest.ini"
    settings.write_text("[pytest]\n")
    files = [find_spec(suite).origin for suite in SUITES]
    options = ["-c", settings, "--noconftest", "-p", "no:cacheprovider", f"--junitxml={report}"]
    subprocess.run([sys.executable, "-c", SWAP_AND_RUN, *options, *files], check=True, timeout=300)

    cases = list(ElementTree.parse(report).iter("testcase"))
    failed = [case for case in cases if any(part.tag in ("failure", "error") for part in case)]
    assert len(cases) > 100
    assert [case.get("name") for case in failed if not only_pins_a_tie(case)] == []
