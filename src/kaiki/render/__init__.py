"""Documents to text, HTML, Markdown, LaTeX, workbooks and pictures."""
