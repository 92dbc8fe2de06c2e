"""The page on a web server: one `Explorer` for each browser tab."""
