MESSAGES = {
    "row_of_partition": "row {row} of partition {partition}",
    "no_dask": 'A scheduler needs Dask. Install kaiki with its dask extra: pip install ".[dask]" in a clone.',
    "needs_files": "A scheduler reads files that its workers can open, or a Dask frame, with weights and groups as columns. For data in memory, leave the scheduler out.",
    "no_row_numbers": "Workers don't know the row numbers of the whole table, so rows can't be excluded by number. Choose them with --where.",
    "cannot_connect": "No Dask scheduler answers at {address} ({reason}). Start one with “dask scheduler”, and give the address that it prints.",
    "failed": "The cluster could not finish the job: {reason}. Check that each worker has kaiki installed and enough memory.",
    "different_models": "These rows belong to a different model. An Accumulator takes only the same formula, columns and weights, with the same columns as categories.",
    "different_axes": 'These rows count their dates from a different origin or in a different unit. Read every piece with the same one: kaiki.read_table(data, time_origin="2024-01-01").',
}
