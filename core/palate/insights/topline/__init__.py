"""The whole questionnaire: every question by product and by subgroup."""

from palate.insights.topline.table import topline

__all__ = ["topline"]
