"""The report: one HTML file that runs no script and loads no other file."""
