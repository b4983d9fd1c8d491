MESSAGES = {
    "cannot_read": "Can't read the model “{path}”: {reason}. Check the path.",
    "not_a_model": "“{path}” is not a saved kaiki model. Make one with --save or .save(); the output of --json is not one.",
    "damaged": "The model “{path}” is damaged, or has been edited. Restore it from a copy, or fit and save it again.",
    "newer": "“{path}” has format version {version}, and this kaiki reads up to version {known}. Upgrade kaiki.",
    "unknown_kind": "“{path}” holds a model of the kind “{kind}”, which this kaiki doesn't know. Upgrade kaiki.",
    "not_savable": "This kind of result can't be saved as a model. Keep its numbers with --json or .to_dict().",
    "many_fits": "A file holds one model, and this is a table of fits. Write the table with --output, or choose one fit (with --where, or table[key] in Python) and save that.",
    "note": "Note: {notice}",
    "blank_predictions": "No prediction for {count:row|rows} with a missing value.",
    "extrapolations": "Extrapolation in {count:row|rows}: see the column “extrapolated”.",
    "not_one_solution": "No solution, or more than one, in {count:row|rows}: see the column “solutions”.",
}
