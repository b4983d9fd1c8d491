"""Worked solutions: a module for each kind of result, and the steps that they share."""
