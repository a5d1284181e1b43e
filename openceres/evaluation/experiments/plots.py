"""The paper's Figures 4 and 5. Needs the `plots` extra."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from openceres.errors import InputError

_FORMATS = (".png", ".svg", ".pdf")

Lines = Mapping[str, Sequence[tuple[float, float]]]


def check_plot_path(out: Path) -> None:
    """Refuses at once what would otherwise fail after a long run."""
    if find_spec("matplotlib") is None:
        raise InputError("Plots need matplotlib: install the extra `plots`.")
    if out.suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot tell the format of {out} from its name. End it in one of {', '.join(_FORMATS)}.")
    if out.is_dir() or not out.absolute().parent.is_dir():
        raise InputError(f"Cannot write {out}. Name a file in a folder that exists.")


def plot_lines(lines: Lines, x_label: str, y_label: str, out: Path) -> None:
    """The vertical axis runs from 0 to 1."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4), layout="constrained")
    axes = figure.subplots()
    for name, points in lines.items():
        if points:
            axes.plot(*zip(*points, strict=True), marker="o", markersize=4, label=name)
    axes.set(xlabel=x_label, ylabel=y_label, ylim=(0, 1.02))
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    if axes.lines:
        figure.legend(loc="outside right upper", fontsize="small")
    figure.savefig(out, dpi=110)
