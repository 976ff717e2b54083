"""Terminal output: results, notes, tables and progress, with control characters and keys kept out."""
