"""Double-double arithmetic, moments, the solve, distributions and the iteration."""
