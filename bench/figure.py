# SPDX-License-Identifier: BSD-2-Clause
"""One row of the table of results."""

from dataclasses import dataclass


@dataclass
class Figure:
    name: str
    value: float | None  # None if it was skipped
    unit: str
    detail: str
    at_most: float | None = None
    at_least: float | None = None

    def cells(self) -> list[str]:
        if self.value is None:
            return [self.name, "", "", "skipped", self.detail]
        target, verdict = "", ""
        if self.at_most is not None:
            target, verdict = (
                f"<= {self.at_most:g}",
                "met" if self.value <= self.at_most else "MISSED",
            )
        if self.at_least is not None:
            target, verdict = (
                f">= {self.at_least:g}",
                "met" if self.value >= self.at_least else "MISSED",
            )
        digits = 0 if self.value >= 100 or self.value == int(self.value) else 2
        return [self.name, f"{self.value:.{digits}f}{self.unit}", target, verdict, self.detail]


def table(figures: list[Figure]) -> str:
    rows = [["figure", "measured", "target", "", "from"], *(figure.cells() for figure in figures)]
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
