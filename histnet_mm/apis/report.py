"""Add to a report that ``test(..., report=FOLDER)`` has written."""

from collections.abc import Mapping
from pathlib import Path

from histnet_mm.apis.compare import Gain
from histnet_mm.tasks.report_folder import ReportFolder


def add_gains(folder: str | Path, gains: Mapping[str, Gain]) -> None:
    """Put what ``compare.gains`` returned into ``scores.json`` and ``report.html``.

    ``mIoU`` gets ``mIoU_control``, ``mIoU_gain``, ``mIoU_gain_low`` and ``mIoU_gain_high``, and so
    does every other score. A second call replaces the first one's figures.
    """
    ReportFolder(folder).add_gains(gains)
