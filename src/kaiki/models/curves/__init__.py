"""Nonlinear least squares from an equation alone."""
