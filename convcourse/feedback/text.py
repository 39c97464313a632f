"""A report as plain text, for a terminal."""

from itertools import zip_longest
from textwrap import fill, indent

from convcourse.feedback.links import section_link, section_title
from convcourse.feedback.report import NOT_ATTEMPTED, Failure, Grid, Report

WIDTH = 88


def as_text(report: Report, site: str = "", hints: int = 0) -> str:
    """The whole report, with the first `hints` hints."""
    blocks = [report.headline]
    if not report.attempted:
        blocks.append(NOT_ATTEMPTED)
    elif report.failures:
        blocks.append(
            "\n".join(
                f"  {'passes' if p.passed else 'FAILS '}  {p.description}" for p in report.parts
            )
        )
        for number, failure in enumerate(report.failures):
            if number and failure.mistake:
                blocks.append(f"Also: {failure.mistake}")
            blocks += _failure(failure)
            link = section_link(site, report.chapter, failure.section)
            blocks.append(f"Read {section_title(report.chapter, failure.section)}. {link}".strip())
    blocks += [fill(f"Note: {note}", WIDTH) for note in report.notes]
    if not report.passed:
        blocks += [
            fill(f"Hint {n}: {hint}", WIDTH) for n, hint in enumerate(report.hints[:hints], 1)
        ]
    return "\n\n".join(blocks)


def _failure(failure: Failure) -> list[str]:
    blocks = [fill(failure.explanation, WIDTH)]
    if failure.call:
        blocks.append("The smallest call that shows it:\n" + indent(failure.call, "    "))
    blocks += [fill(failure.complaint, WIDTH), indent(failure.trace, "    ")]
    blocks += _side_by_side(failure.grids)
    if failure.printed:
        blocks.append("Your code printed:\n" + indent(failure.printed.rstrip(), "    "))
    return [block for block in blocks if block]


def _side_by_side(grids: list[Grid]) -> list[str]:
    bands: list[list[str]] = []
    for lines in map(_lines, grids):
        if bands and len(bands[-1][0]) + len(lines[0]) + 4 <= WIDTH:
            width = len(bands[-1][0]) + 4
            pairs = zip_longest(bands[-1], lines, fillvalue="")
            bands[-1] = [left.ljust(width) + right for left, right in pairs]
        else:
            bands.append(lines)
    return ["\n".join("    " + line.rstrip() for line in band) for band in bands]


def _lines(grid: Grid) -> list[str]:
    """Lines of equal length, with the marked cells in brackets."""
    cell = max((len(text) for row in grid.rows for text in row), default=0)
    lines = [grid.title] + [
        "".join(
            f"[{text:>{cell}}]" if (i, j) in grid.marks else f" {text:>{cell}} "
            for j, text in enumerate(row)
        )
        for i, row in enumerate(grid.rows)
    ]
    return [line.ljust(max(map(len, lines))) for line in lines]
