"""Plotly figures, shared by pages and reports."""
