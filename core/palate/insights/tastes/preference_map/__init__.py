"""Where do people and products sit? The g_cl map of Luaces et al."""

from palate.insights.tastes.preference_map.geometry import cells

__all__ = ["cells"]
