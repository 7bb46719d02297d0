"""Difference from control: which lots differ from a blind control, and which lie within a tolerance."""
