"""Runs the synthetic closed-loop simulation, prints its tables and draws its chart.

    python bench/cli/closed_loop.py docs/closed-loop.png

Needs NumPy and matplotlib.
"""

import json
import subprocess
import sys

import numpy as np
from matplotlib import pyplot

COMMAND = "cargo run --quiet --release -p sidetrail-analysis --example closed_loop"
KINDS = ["loyalist", "steady", "seeker", "skimmer"]
ARMS = {
    "serverOrder": ("Server order", "#59636e"),
    "default": ("Default", "#0b62c4"),
    "fixedNegative": ("Fixed weight −3", "#b3261e"),
}
output = json.loads(subprocess.check_output(COMMAND.split()))
runs = {(run["shape"]["topics"], run["arm"], run["kind"]): run["people"] for run in output["year"]}
CHARTED_TOPIC_COUNT = 8
# Indices of four-week periods.
MID_YEAR = slice(5, 8)
LAST_QUARTER = slice(10, 13)


def get_values(topic_count: int, arm: str, kind: str, name: str) -> np.ndarray:
    """Returns one row per user and one column per four-week period."""
    return np.array([[period[name] for period in year] for year in runs[topic_count, arm, kind]])


print("| Topics | Kind | Weight, mid-year | Weight, last quarter | Most extreme | Largest deviation ", end="")
print("| Variety, server order | Variety, default | Worst user keeps | Variety, fixed −3 |")
print("| ---: | --- |" + " ---: |" * 8)
for topic_count, kind in dict.fromkeys((topic_count, kind) for topic_count, _, kind in runs):
    weights = get_values(topic_count, "default", kind, "weight")
    final_weights = weights[:, LAST_QUARTER].mean(axis=1)
    server, default, fixed_negative = (
        get_values(topic_count, arm, kind, "topics")[:, LAST_QUARTER].mean(axis=1) for arm in ARMS
    )
    cells = [
        f"{value:+.2f}"
        for value in (
            weights[:, MID_YEAR].mean(),
            final_weights.mean(),
            max(final_weights, key=abs),
        )
    ]
    cells.append(f"{get_values(topic_count, 'default', kind, 'deviation').max():.1f}")
    cells += [f"{server.mean():.1f}", f"{default.mean():.1f}", f"{(default / server).min():.0%}"]
    cells = [str(topic_count), kind.title(), *cells, f"{fixed_negative.mean():.1f}"]
    print("|", " | ".join(cells).replace("-", "−"), "|")

# Each figure is the mean over the nine choices around it.
CHOICE_NUMBERS = [10, 30, 100]
print("\n| Topics | Options | 10th choice | 30th choice | 100th choice |")
print("| ---: | --- |" + " ---: |" * len(CHOICE_NUMBERS))
for run in output["accurateServer"]:
    changes = [np.mean(run["changes"][number - 5 : number + 4]) for number in CHOICE_NUMBERS]
    options = f"`{json.dumps(run['ranking'])}`" if run["ranking"] else "Default"
    cells = [str(run["shape"]["topics"]), options, *(f"{change:+.1%}" for change in changes)]
    print("|", " | ".join(cells).replace("-", "−"), "|")

figure, panels = pyplot.subplots(
    2, 4, figsize=(11, 5.2), sharex=True, sharey="row", layout="constrained"
)
weeks = 4 * np.arange(1, 14)
for (top, bottom), kind in zip(panels.T, KINDS):
    for panel, name, arms in [(top, "weight", ["default"]), (bottom, "topics", ARMS)]:
        for arm in arms:
            label, colour = ARMS[arm]
            low, median, high = np.percentile(
                get_values(CHARTED_TOPIC_COUNT, arm, kind, name), [5, 50, 95], axis=0
            )
            panel.plot(weeks, median, color=colour, label=label)
            panel.fill_between(weeks, low, high, color=colour, alpha=0.15, linewidth=0)
    top.axhline(0, color="#999", linewidth=0.8)
    top.set_title(kind.title())
    bottom.set_xlabel("Week")
panels[0, 0].set_ylabel("Weight")
panels[1, 0].set(ylabel=f"Effective topics of {CHARTED_TOPIC_COUNT}", ylim=(0, CHARTED_TOPIC_COUNT))
figure.legend(*panels[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
figure.suptitle("Synthetic users: the median, and the 5th to 95th percentile")
figure.savefig(sys.argv[1], dpi=100)
