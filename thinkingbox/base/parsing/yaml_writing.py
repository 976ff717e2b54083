"""Writes YAML that `read_document` reads back as the same data."""

import re

import yaml


def yaml_text(data: object, *, compact: bool = False) -> str:
    """Return the data as YAML. With `compact`, a list or mapping of plain values stands on one line."""
    style = None if compact else False
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120, default_flow_style=style)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Quote multi-line text, and all text that starts like a number or a date. PyYAML would quote less."""
        style = '"' if re.match(r"[-\d]|.*[\n\x85]", data) else None
        return self.represent_scalar("tag:yaml.org,2002:str", str(data), style)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_multi_representer(str, _Dumper.represent_str)  # SQLAlchemy's names are of a subclass.
