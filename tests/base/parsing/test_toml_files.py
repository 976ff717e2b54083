from tests.support.suites import write
from thinkingbox.base.parsing.toml_files import TomlFile


def test_no_break_spaces_around_a_key_are_spaces_and_those_in_a_value_stay():
    file = write("a.toml", '[run]\n\xa0\xa0name\xa0=\xa0"5\xa0€"\n'.encode("cp1252"))
    assert TomlFile(file).data == {"run": {"name": "5\xa0€"}}
