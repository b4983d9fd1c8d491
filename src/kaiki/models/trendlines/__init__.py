"""Excel's trendlines: each is a linear fit of y or its logarithm, on x or its logarithm."""
