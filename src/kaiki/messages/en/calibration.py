MESSAGES = {
    "inversions": "{x} from {y}",
    "replicates": "Readings",
    "beyond": "extrapolated",
    "by_band": "Each interval holds the values at which the {level} prediction band contains the mean of the readings.",
    "no_solution": "The fit never reaches {values}, so there is no x to give.",
    "several_solutions": "The fit passes {values} more than once within the data, so each solution is listed.",
    "extrapolation": "Extrapolation: the x that gives {values} lies outside the data.",
    "unbounded": "The interval for {values} is unbounded: the fit is too flat there, beside its errors, to limit x.",
    "needs_one_predictor": "Finding x from y needs a model with one predictor and no category. For a calibration a category, use --by.",
    "bad_reading": '“{value}” is not a reading. Give a finite number with a decimal point, or replicates with spaces between them: "3.0 3.1 2.9".',
    "bad_replicates": "The number of replicates must be a whole number above 0, not {value}.",
    "replicates_differ": "A sample has {count:reading|readings}, but {replicates} were expected. Give the readings alone, or their mean with --replicates.",
}
