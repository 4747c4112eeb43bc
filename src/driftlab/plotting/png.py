"""PNG files with a colour palette. A plot looks the same as in RGB, at a third of the size."""

import io
from typing import IO

from matplotlib.figure import Figure
from PIL import Image


def figure_png(figure: Figure, dpi: int) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
    return compact_png(buffer)


def compact_png(png: IO[bytes], width: int | None = None) -> bytes:
    with Image.open(png) as original:
        image, dpi = original.convert("RGB"), original.info.get("dpi")
    if width:
        image.thumbnail((width, image.height), Image.Resampling.BOX)
    buffer = io.BytesIO()
    image.quantize(method=Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(
        buffer, "png", dpi=dpi
    )
    return buffer.getvalue()
