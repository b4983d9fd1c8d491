MESSAGES = {
    "notice": "Note: {text}",
    "pictures": "Pictures",
    "bad_suffix": "The name “{path}” doesn't say which format to write. End it with one of: {suffixes}.",
    "no_folder": "Can't write “{path}”, because its folder doesn't exist. Create the folder, or give another path.",
    "no_picture": "This result has no picture to draw. Leave out the plot.",
    "bad_plot_kind": "This result has no picture called “{kind}”. Choose from: {kinds}.",
    "no_derivation": "Only a linear fit has a separate derivation. Ask for the working alone (--explain).",
    "json_has_no_working": "JSON holds the figures, not the working. Leave out --json, or write the working to a file with --report.",
}
