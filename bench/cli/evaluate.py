"""Reproduces the tables and the trade-off curve of docs/evaluation.md.

    cargo build --release -p sidetrail-cli --bins -p sidetrail-analysis --example default_model
    python bench/cli/evaluate.py --data DIRECTORY --chart docs/trade-off.png

Each set-up takes one `sidetrail fit` on the development half, and one `sidetrail replay` that
compares all models. Unrecognised arguments are passed to every replay. The chart needs matplotlib.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
SERVERS = {"popularity": "Popularity", "ease": "EASE", "session": "Session-aware"}
# Each log's directory, and its title.
EVENT_LOGS = {
    "movielens": "MovieLens",
    "movietweetings": "MovieTweetings",
    "complete-journey": "Groceries",
}
SLATE_LOG = "ranklens"
ITEM_FEATURES = {"topics": [], "embeddings": ["--embed", "16"]}

DEFAULT_POLICY = "Default"
FITTED_POLICY = "After `fit`"
UNSEEN_LOG_POLICY = "Default, fitted without the log"
ALL_FEATURES_POLICY = "All features"
NO_UPDATE_POLICY = "Without the update on the device"
ABLATION_PREFIX = "Without "
ABLATION_FILE_PREFIX = "without-feature-"

# The JSON output of `sidetrail replay`.
ReplayResults = dict


class Setup(NamedTuple):
    title: str
    log: str
    # None for logged slates.
    server: str | None
    arguments: list


def list_setups(data: Path) -> list[Setup]:
    setups = []
    for server in SERVERS:
        for log, log_title in EVENT_LOGS.items():
            if log == "movielens":
                files = [data / log / "ratings.csv", "--items", data / log / "movies.csv"]
                files += ["--min-rating", "3.5"]
            else:
                files = [data / log / "events.csv", "--items", data / log / "items.csv"]
            for features, flags in ITEM_FEATURES.items():
                arguments = [*files, *flags, "--server", server]
                setups.append(Setup(f"{log_title}, {features}", log, server, arguments))
    files = ["--slates", data / SLATE_LOG / "slates.csv", "--items", data / SLATE_LOG / "items.csv"]
    return [*setups, Setup("RankLens", SLATE_LOG, None, files)]


def generate_models(options: argparse.Namespace, model_directory: Path) -> None:
    """Writes the default model without each log, and without each group of features."""
    if model_directory.exists():
        return
    flags = [f"--without-log={log}" for log in [*EVENT_LOGS, SLATE_LOG]]
    flags += [f"--without-feature={group}" for group in options.without_feature]
    if not options.no_ablation:
        flags.append("--without-each-feature")
    # The rename keeps an interrupted run out of the cache.
    partial_directory = model_directory.with_suffix(".partial")
    command = [options.generator, options.data, "--output-directory", partial_directory, *flags]
    subprocess.run(command, check=True)
    partial_directory.rename(model_directory)


def evaluate_setup(
    setup: Setup, options: argparse.Namespace, replay_flags: list[str], cache: Path
) -> ReplayResults:
    name = f"{setup.title}, {setup.server or 'logged'}"
    results_path, fitted_path = cache / f"{name}.json", cache / f"{name}, model.json"
    if not results_path.exists():
        print(name, file=sys.stderr)
        arguments = [*setup.arguments, "--split", options.split, "--json"]
        subprocess.check_output(
            [options.binary, "fit", *arguments, "--people", "development", "-o", fitted_path]
        )
        models = {
            FITTED_POLICY: fitted_path,
            UNSEEN_LOG_POLICY: cache / "models" / f"without-log-{setup.log}.json",
        }
        for path in sorted((cache / "models").glob(f"{ABLATION_FILE_PREFIX}*.json")):
            models.setdefault(ALL_FEATURES_POLICY, cache / "models" / "default.json")
            models[ABLATION_PREFIX + path.stem.removeprefix(ABLATION_FILE_PREFIX)] = path
        for policy, path in models.items():
            arguments += ["--compare", f'{policy}={{"model":{path.read_text()}}}']
        if ALL_FEATURES_POLICY in models:
            arguments += ["--compare", f'{NO_UPDATE_POLICY}={{"ranking":{{"learn":false}}}}']
        command = [options.binary, "replay", *arguments, "--people", options.people, *replay_flags]
        results_path.write_bytes(subprocess.check_output(command))
    return json.loads(results_path.read_text())


def get_change(results: ReplayResults, policy: str, metric: str, group: str = "everyone") -> dict:
    """The relative change from server order, and its interval. An undefined number is NaN."""
    row = next(row for row in results[group]["policies"] if row["policy"] == policy)
    change = row.get(metric, {}).get("change") or {}
    return {
        key: math.nan if change.get(key) is None else change[key]
        for key in ("value", "low", "high")
    }


def compute_mean_change(
    runs: list[ReplayResults], policy: str, metric: str, group: str = "everyone"
) -> float:
    changes = [get_change(run, policy, metric, group)["value"] for run in runs]
    return mean([change for change in changes if not math.isnan(change)] or [math.nan])


def format_percent(value: float) -> str:
    if math.isnan(value):
        return "–"
    return "0.0%" if abs(value) < 0.0005 else f"{value:+.1%}".replace("-", "−")


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] + ["---:"] * (len(header) - 1), *rows]:
        print("|", " | ".join(row), "|")
    print()


def print_setup_table(title: str, runs: dict[str, ReplayResults], policy: str) -> None:
    columns = [(metric, "everyone") for metric in ("ndcg", "listDiversity", "coverage")]
    columns += [("hitRate", "seekers"), ("unexpectedness", "seekers")]
    rows = []
    for name, run in runs.items():
        hit_rate = get_change(run, policy, "hitRate")
        interval = f"{format_percent(hit_rate['low'])} to {format_percent(hit_rate['high'])}"
        server_hit_rate = run["everyone"]["policies"][0]["hitRate"]["value"]
        other_cells = [
            format_percent(get_change(run, policy, *column)["value"]) for column in columns
        ]
        user_count = f"{run['everyone']['people']:,}"
        rows.append(
            [
                name,
                user_count,
                f"{server_hit_rate:.3f}",
                format_percent(hit_rate["value"]),
                interval,
                *other_cells,
                f"{run['seekers']['people']:,}",
            ]
        )
    if len(runs) > 1:
        all_columns = [("hitRate", "everyone"), *columns]
        means = [
            f"**{format_percent(compute_mean_change(list(runs.values()), policy, *column))}**"
            for column in all_columns
        ]
        rows.append(["**Mean**", "", "", means[0], "", *means[1:], ""])
    header = [
        "Users",
        "Server's hit rate",
        "Hit rate",
        "95% interval",
        "NDCG",
        "List diversity",
        "Coverage",
    ]
    print_table([title, *header, "Seekers' hit rate", "Seekers' unexpectedness", "Seekers"], rows)


def print_summary_table(
    title: str, policies: list[str], runs: dict[str, list[ReplayResults]], ranklens: ReplayResults
) -> None:
    """One row per policy: its mean change in hit rate on each server, and its other results."""
    all_runs = [run for server_runs in runs.values() for run in server_runs]
    rows = []
    for policy in policies:
        values = [
            *(compute_mean_change(runs[server], policy, "hitRate") for server in SERVERS),
            min(get_change(run, policy, "hitRate")["value"] for run in all_runs),
            compute_mean_change(all_runs, policy, "hitRate", "seekers"),
            compute_mean_change(all_runs, policy, "unexpectedness", "seekers"),
            compute_mean_change([ranklens], policy, "ndcg"),
        ]
        rows.append([policy, *map(format_percent, values)])
    header = ["Worst set-up", "Seekers' hit rate", "Seekers' unexpectedness", "RankLens: NDCG"]
    print_table([title, *SERVERS.values(), *header], rows)


def print_unseen_log_table(results: list[tuple[Setup, ReplayResults]]) -> None:
    """Each log's change in hit rate, with a model fitted without it and with the default."""

    def format_cell(log: str, server: str) -> str:
        runs = [run for setup, run in results if (setup.log, setup.server) == (log, server)]
        unseen, default = (
            format_percent(compute_mean_change(runs, policy, "hitRate"))
            for policy in (UNSEEN_LOG_POLICY, DEFAULT_POLICY)
        )
        return f"{unseen} ({default})"

    rows = [
        [title, *(format_cell(log, server) for server in SERVERS)]
        for log, title in EVENT_LOGS.items()
    ]
    print_table(["Log left out (default in brackets)", *SERVERS.values()], rows)


def draw_trade_off_chart(runs: dict[str, list[ReplayResults]], path: Path) -> None:
    from matplotlib import pyplot, ticker

    figure, panels = pyplot.subplots(1, len(SERVERS), figsize=(15, 4.6), layout="constrained")
    styles = {
        "fixed": ("One fixed weight", "#59636e", "o-"),
        "default": ("Default, then with more explore", "#0b62c4", "o-"),
        "paper": ("Weights from the population", "#8a43c9", "s"),
        "diversifier": ("Diversifiers at 0.3", "#8a5a00", "^"),
    }
    for panel, (server, title) in zip(panels, SERVERS.items()):
        for family, (label, colour, style) in styles.items():
            points = [(0.0, 0.0)] if family == "fixed" else []
            for policy in runs[server][0]["policies"]:
                if policy["family"] == family:
                    x = compute_mean_change(
                        runs[server], policy["name"], "unexpectedness", "seekers"
                    )
                    points.append((x, compute_mean_change(runs[server], policy["name"], "hitRate")))
                    text = (
                        policy["name"].replace("Fixed weight ", "").replace("Default, explore ", "")
                    )
                    shift = (-20, -14) if text == "Paper's recipe" else (5, 4)
                    offset = {"xytext": shift, "textcoords": "offset points"}
                    if family != "diversifier":
                        panel.annotate(text, points[-1], color=colour, size=8, **offset)
            panel.plot(*zip(*sorted(points)), style, color=colour, label=label)
        panel.axhline(0, color="#999", linewidth=0.8)
        panel.axvline(0, color="#999", linewidth=0.8)
        panel.margins(0.1)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter(ticker.PercentFormatter(1, decimals=1))
        panel.set_title(f"{title} server, mean of six set-ups")
        panel.set(xlabel="Unexpectedness of the seekers' lists", ylabel="Everyone's hit rate at 10")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=100)


def print_tables(results: list[tuple[Setup, ReplayResults]], chart_path: Path | None) -> None:
    runs = {server: [run for setup, run in results if setup.server == server] for server in SERVERS}
    ranklens = next(run for setup, run in results if setup.log == SLATE_LOG)
    print_summary_table("Model", [DEFAULT_POLICY, FITTED_POLICY, UNSEEN_LOG_POLICY], runs, ranklens)
    for policy in (DEFAULT_POLICY, FITTED_POLICY):
        for server in [*SERVERS, None]:
            title = f"{SERVERS[server]} server" if server else "Logged slates"
            setup_runs = {setup.title: run for setup, run in results if setup.server == server}
            print_setup_table(f"{policy}: {title}", setup_runs, policy)
    print_unseen_log_table(results)

    names = [policy["name"] for policy in ranklens["policies"][1:]]
    ablations = [name for name in names if name.startswith(ABLATION_PREFIX)]
    if ablations:
        print_summary_table("Ablation", [ALL_FEATURES_POLICY, *ablations], runs, ranklens)
    printed = {FITTED_POLICY, UNSEEN_LOG_POLICY, ALL_FEATURES_POLICY, *ablations}
    print_summary_table("Policy", [name for name in names if name not in printed], runs, ranklens)
    if chart_path:
        draw_trade_off_chart(runs, chart_path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--data", type=Path, default=os.environ.get("SIDETRAIL_DATA"))
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/sidetrail")
    parser.add_argument(
        "--generator", type=Path, default=ROOT / "target/release/examples/default_model"
    )
    parser.add_argument("--people", default="held-out")
    parser.add_argument("--split", default="time")
    parser.add_argument(
        "--without-feature",
        action="append",
        default=[],
        metavar="A,B",
        help="adds a group to the ablation, which has a row for each feature; repeatable",
    )
    parser.add_argument("--no-ablation", action="store_true")
    parser.add_argument(
        "--cache",
        type=Path,
        help="keeps models and results here and reuses them, whatever the other arguments are",
    )
    parser.add_argument("--chart", type=Path)
    options, replay_flags = parser.parse_known_args()
    if not options.data:
        parser.error("--data or SIDETRAIL_DATA must be set to the directory of the datasets")

    with tempfile.TemporaryDirectory() as temporary_directory:
        cache = options.cache or Path(temporary_directory)
        generate_models(options, cache / "models")
        results = [
            (setup, evaluate_setup(setup, options, replay_flags, cache))
            for setup in list_setups(options.data)
        ]
    print_tables(results, options.chart)


main()
