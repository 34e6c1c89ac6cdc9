"""One self-contained HTML page, built from sections of text, tables and pictures. All text in it stays text."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import jinja2
import matplotlib
import rich.box
import rich.console
import rich.table
import rich.text
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from rnp_envs.files import replacing
from rnp_envs.text import printable

Tone = Literal["good", "caution", "bad", "plain", "code"]

_TERMINAL_STYLES = {"good": "green", "caution": "yellow", "bad": "bold red", "plain": "", "code": ""}


@dataclass(frozen=True)
class Cell:
    """A table's cell with a colour, or with a smaller second line."""

    text: str
    tone: Tone = "plain"
    note: str = ""


TableRow = Sequence[str | Cell]


@dataclass(frozen=True)
class Table:
    """The first column names the row."""

    columns: Sequence[str]
    rows: Sequence[TableRow]
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    source: str  # a data URI
    caption: str


@dataclass(frozen=True)
class Banner:
    headline: str
    tone: Tone
    lines: Sequence[str] = ()


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


Block = str | Table | Picture | Banner | Bullets


@dataclass(frozen=True)
class Section:
    """A string is a paragraph. Pictures that follow each other stand side by side where there is room."""

    title: str
    blocks: Sequence[Block]
    folded: bool = False


def new_figure(height_in: float = 3.6) -> Figure:
    """As wide as half of a wide page, and still legible on a phone."""
    return Figure((5.6, height_in), layout="constrained")


def picture(figure: Figure, caption: str) -> Picture:
    """No text in the figure is read as mathtext, except for the numbers on logarithmic axes."""
    log_axes = [axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) if axis.get_scale() != "linear"]
    powers = {label for axis in log_axes for label in axis.get_ticklabels(which="both")}
    for text in set(figure.findobj(Text)) - powers:
        text.set_parse_math(False)
    figure.draw_without_rendering()
    figure.set_layout_engine(None)  # or saving would lay it out again
    _hide_overlapping_labels(figure)
    svg = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "report"}):  # the same bytes each time
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture("data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode(), caption)


def _hide_overlapping_labels(figure: Figure) -> None:
    """Of two that touch, the one that was written first stays."""
    kept: list[Bbox] = []
    for label in figure.findobj(Annotation):
        box = label.get_window_extent()
        if box.count_overlaps(kept):
            label.set_visible(False)
        else:
            kept.append(box)


def write_page(path: Path, title: str, sections: Sequence[Section], subtitle: str = "") -> None:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters["kind"] = lambda block: type(block).__name__
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    with replacing(path) as draft:
        template.stream(title=title, subtitle=subtitle, sections=sections).dump(str(draft), "utf-8", "replace")


def print_blocks(*blocks: str | Table | Banner) -> None:
    """The same blocks in the terminal, without the cells' notes."""
    console = rich.console.Console(highlight=False)
    for block in blocks:
        if isinstance(block, Table):
            table = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
            for column in block.columns:
                table.add_column(_styled(column), overflow="fold")
            for row in block.rows:
                table.add_row(*map(_styled, row))
            console.print(table)
        elif isinstance(block, Banner):
            console.print(_styled(Cell(block.headline, block.tone)), soft_wrap=True)
            for line in block.lines:
                console.print(_styled(f"  {line}"), soft_wrap=True)
        else:
            console.print(_styled(block), soft_wrap=True)


def _styled(cell: str | Cell) -> rich.text.Text:
    cell = Cell(cell) if isinstance(cell, str) else cell
    return rich.text.Text(printable(cell.text), _TERMINAL_STYLES[cell.tone])
