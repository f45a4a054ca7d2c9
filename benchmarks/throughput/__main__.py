"""Steps a second, latency and memory. docs/performance.md gives the method and the figures."""

import argparse
import resource
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.throughput import servers
from benchmarks.throughput.scenarios import SCENARIOS, Benchmark, Peer
from benchmarks.throughput.workload import Workload, builtin_tasks, read_tasks
from benchmarks.verdict.corpora import answers_in
from referee.store import Store
from testbed import services


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.throughput", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=list(SCENARIOS), default=list(SCENARIOS), help="scenarios")
    add("--seconds", type=float, default=10, help="the length of one measurement (default: 10)")
    add("--suite", type=Path, help="play this suite, such as Spider, for the built-in tasks")
    add("--answers", type=Path, help="send those in this folder of predictions for --suite")
    add("--peer-url", help="an OpenEnv server of yours, measured in the baseline's place")
    add("--peer-field", default="sql_query", help="the field of its action that holds the SQL")
    add("--peer-clients", type=int, default=64, help="if it holds fewer than 64 clients")
    if not services.available():
        parser.error("Postgres's and Redis's server programs must be installed")
    return parser.parse_args()


def main() -> None:
    asked = options()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4096, most) if most > 0 else 4096, most))
    suite = asked.suite and asked.suite.resolve()
    with TemporaryDirectory(prefix="sqlarena-benchmark-") as name:
        folder = Path(name)
        store = Store(folder / "databases")
        tasks = read_tasks(suite, "measured", store) if suite else builtin_tasks(store)
        files = sorted(asked.answers.iterdir()) if asked.answers else []
        workload = Workload(tasks, list(map(answers_in, files)))
        peer = asked.peer_url and Peer(asked.peer_url, asked.peer_field, asked.peer_clients)
        with servers.deployed(folder) as deployment:
            if suite:
                deployment.site.command("import_suite", suite, "--slug", "measured")
            bench = Benchmark(deployment, workload, folder, asked.seconds, suite, peer)
            for scenario in asked.only:
                deployment.forget_steps()
                for what, figure in SCENARIOS[scenario](bench):
                    print(f"{what:<44}{figure}", flush=True)


if __name__ == "__main__":
    main()
