"""Descriptive statistics: of each column, of each pair, and as frequency tables."""
