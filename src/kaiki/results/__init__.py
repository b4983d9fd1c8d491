"""Thin classes that add display to a record."""
