"""Records to Documents: summaries, worked steps and figures."""
