"""Plots each module's ratios, from the figures that `versus --json` wrote."""

import json
import sys
from pathlib import Path
from statistics import geometric_mean

from common import timed_modules
from matplotlib import pyplot

PANELS = [
    ("least_us", "Compile time", [0.001, 0.01, 0.1, 1]),
    ("work", "Instructions", [0.5, 0.7, 1, 1.4, 2]),
    ("cycles", "Modelled cycles", [0.25, 0.5, 1, 2, 4]),
]


def main() -> None:
    modules = list(timed_modules(json.loads(Path(sys.argv[1]).read_text())).values())
    alike = [each for each in modules if each["realgar"]["loops"] == each["aco"]["loops"]]
    # The same figures give the same file.
    pyplot.rcParams.update({"svg.hashsalt": "realgar", "svg.fonttype": "none"})
    figure, panels = pyplot.subplots(1, len(PANELS), figsize=(10, 3.2), layout="constrained")
    for panel, (field, title, ticks) in zip(panels, PANELS, strict=True):
        counted = modules if field == "least_us" else alike
        ratios = sorted(max(each["realgar"][field], 1) / max(each["aco"][field], 1) for each in counted)
        panel.axhline(1, color="gray", linewidth=1)
        panel.plot(ratios, color="firebrick")
        panel.set(title=f"{title}: mean {geometric_mean(ratios):.2f}", xlabel="modules, by ratio", yscale="log")
        panel.set_yticks(ticks, [str(tick) for tick in ticks])
        panel.minorticks_off()
    panels[0].set_ylabel("realgar / ACO (lower is better)")
    figure.savefig(sys.argv[2], metadata={"Date": None})


main()
