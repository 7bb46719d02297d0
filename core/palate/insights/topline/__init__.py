"""The whole questionnaire: every question by product and by subgroup."""

from palate.insights.topline.statistics import topline

__all__ = ["topline"]
