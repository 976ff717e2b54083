import json

import pyarrow
import pyarrow.parquet


def parquet_of(folder, config="data", split="test"):
    return folder / config / f"{split}-00000-of-00001.parquet"


def rewrite(file, change):
    """Rewrite a Parquet file. `change` takes the rows, and returns others or edits them in place."""
    rows = pyarrow.parquet.read_table(file).to_pylist()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(change(rows) or rows), file)


def setting(column, value):
    """Return a change that sets a cell of the first row. If `value` is a function, it edits the cell's JSON."""

    def change(rows):
        if callable(value):
            value(cell := json.loads(rows[0][column]))
        rows[0][column] = json.dumps(cell) if callable(value) else value

    return change


def verdicts(cli, run, *flags):
    cli("eval", "-k", 3, "--workers", 1, "-o", run, *flags)
    kept = ("outcome", "findings", "diagnosis", "events")
    return {(row["task"], row["trial"]): [row[name] for name in kept] for row in cli("export", run).lines}
