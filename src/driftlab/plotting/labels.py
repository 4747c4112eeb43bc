"""Names beside the points of a scatter plot."""

from collections.abc import Iterable
from itertools import product

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from driftlab.plotting.style import GREY

_GAP, _LINE = 4, 8  # points


def label_points(
    panel: Axes, x: Iterable[float], y: Iterable[float], names: list[str], colours: list[str]
) -> None:
    """Each name takes the nearest free place. Call it once the rest of the figure is drawn."""
    panel.figure.figure.draw_without_rendering()
    points = list(zip(x, y, strict=True))
    taken = [Bbox([spot - 3, spot + 3]) for spot in panel.transData.transform(points)]
    for point, name, colour in zip(points, names, colours, strict=True):
        for lines, side in product((0, 1, -1, 2, -2, 3, -3, 4), (1, -1)):
            place = (side * _GAP * (1 + abs(lines)), lines * _LINE)
            text = panel.annotate(name, point, place, textcoords="offset points", va="center")
            text.set(ha="left" if side > 0 else "right", size=6.5, in_layout=False)
            box = text.get_window_extent()
            if not box.count_overlaps(taken) and panel.bbox.containsx(
                box.x0 if side < 0 else box.x1
            ):
                break
            if (lines, side) != (4, -1):
                text.remove()
        text.set_color("#444444" if colour == GREY else colour)
        taken.append(box)
        if lines:
            line = {"arrowstyle": "-", "color": colour, "lw": 0.4, "shrinkA": 0}
            panel.annotate("", point, place, textcoords="offset points", arrowprops=line)
