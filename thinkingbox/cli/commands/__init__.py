"""One module for each command. A command's docstring is its help, in the form that `cli.help_text` describes."""
