"""Other people's libraries, each imported only by its own module."""
