"""PNG files with a palette. For a plot they look the same, and are a third of the size."""

import io
from typing import IO

from matplotlib.figure import Figure
from PIL import Image


def figure_png(figure: Figure, dpi: int) -> bytes:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
    return compact_png(drawn)


def compact_png(png: IO[bytes], width: int | None = None) -> bytes:
    with Image.open(png) as original:
        image, dpi = original.convert("RGB"), original.info.get("dpi")
    if width:
        image.thumbnail((width, image.height), Image.Resampling.BOX)
    packed = io.BytesIO()
    image.quantize(method=Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(
        packed, "png", dpi=dpi
    )
    return packed.getvalue()
