MESSAGES = {
    "hc": "The standard errors, tests and intervals allow for unequal variances ({name}).",
    "cluster": "The standard errors, tests and intervals allow for {clusters} clusters of {cluster} (CR1, with one degree of freedom fewer than clusters).",
    "hac": "The standard errors, tests and intervals allow for unequal variances and for correlation between nearby rows (Newey–West, {lags:lag|lags}).",
    "huber": "A robust fit by Huber's weights (k = {tuning}). The residual SD is the median absolute residual ÷ 0.6745.",
    "bisquare": "A robust fit by Tukey's bisquare weights (c = {tuning}). The residual SD is the median absolute residual ÷ 0.6745.",
    "york": "York's line, for errors in both variables. The standard deviations of x are {sigma_x}.",
    "deming": "Deming's line, for errors in both variables. The error variance of y is taken as {ratio} times that of x.",
    "not_nested": "“{name}” is not nested in the other model. One must have the same response as the other, and some of its terms but not all. For other restrictions, use --test.",
    "dependent_hypotheses": "The equations in “{text}” repeat or contradict each other. Leave one out.",
    "redundant_in_hypothesis": "{name} is redundant, so it has no coefficient to test. Leave it out of the hypothesis.",
    "not_a_coefficient": '“{name}” is not a coefficient. Write equations such as "a = 2*b" in these names: {names}.',
    "not_linear": 'The hypothesis is not a linear equation in the coefficients at {place}. Write sums and multiples, as in "a + 2*b = 1".',
}
