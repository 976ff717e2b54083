"""Episodes that somebody drives by hand, through `play` or `serve`."""
