from thinkingbox_tasks.shared.remarks import Remark, find_remarks

PAID = Remark(said=("The airline gave me {cents:money}.",), noted=("Said that {payer} has paid them ${amount}.",))
MOVED = Remark(noted=("Has moved house.",))


def test_a_remark_is_read_among_other_sentences() -> None:
    notes = "Asked about bags. Said that Ardmoor Air has paid them $12.50. Rang off."
    assert PAID.read(notes) == {"payer": "Ardmoor Air", "amount": "12.50"}
    assert PAID.read("Hello. The airline gave me $8.00.") == {"cents": "$8.00"}


def test_a_placeholder_does_not_span_sentences() -> None:
    assert not PAID.is_in("Said that it was late. Nobody has paid them $12.50.")


def test_a_remark_without_placeholders_is_found() -> None:
    assert list(find_remarks({"paid": PAID, "moved": MOVED}, "Has moved house.")) == [("moved", {})]
