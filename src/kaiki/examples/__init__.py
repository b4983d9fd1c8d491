"""The made-up tables that the page of `kaiki serve` offers."""
