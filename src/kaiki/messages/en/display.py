MESSAGES = {
    "notice": "Note: {text}",
    "pictures": "Pictures",
    "bad_suffix": "The name “{path}” doesn't say which format to write. End it with one of: {suffixes}.",
    "report_sheet": "Report",
    "needs_3d_axes": 'This picture is in 3-D. Give it axes made with projection="3d", or choose another kind.',
    "needs_2d_axes": "This picture needs ordinary 2-D Matplotlib axes. Give it those, or leave out ax.",
    "no_picture": "This result has no picture to draw. Leave out the plot.",
    "bad_plot_kind": "This result has no picture called “{kind}”. Choose from: {kinds}.",
    "no_derivation": "Only a linear fit has a separate derivation. Ask for the working alone (--explain).",
    "json_has_no_working": "JSON holds the figures, not the working. Leave out --json, or write the working to a file with --report.",
    "too_large": "Values near 1e308 are too large to draw or to put in classes. Give them in a larger unit.",
}
