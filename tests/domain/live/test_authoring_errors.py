import pytest

from tests.support.tool_hire import variant
from thinkingbox.base.errors import AuthoringError


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('    """The machines that we hire out."""\n', "", "Machine must be a LiveTable with a docstring"),
        ('"MAC"', '"M"', "2 to 5 capital letters"),
        ('sorted_by = "first_day"', 'sorted_by = "day"', "Hire is sorted by day"),
        ('listed = ("model",)', 'listed = ("make",)', "Machine lists make"),
        ('(Hire, "last_day")', '(Hire, "end")', "An automation watches end"),
        ("    simulation=Simulation(run, days=21),\n", "", "needs a simulation="),
        ('Regular: ["machine_id"]', 'Regular: ["machine"]', "adjustable= names machine"),
        ("def next_hire(", "def refund_deposits(", "two requests or hazards called refund_deposits"),
        ("[sys.modules[__name__]],\n    populate", "[sys],\n    populate", "define no @hazard"),
        ("Level(requests=1", "Level(requests=0", "at least one request"),
        ("hazards=1,", "hazards=3,", "Level 1 takes 3 hazards, and its requests have room for only"),
    ],
)
def test_a_faulty_declaration_is_named(old, new, message):
    with pytest.raises(AuthoringError, match=message):
        variant(edits=[(old, new)]).task()


RACE = 'Meanwhile(by="Bo", after_reading=[hire], before_writing=[], rule="DESK-3", changes={})'


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return None", "must return a Handling"),
        ('return Handling(lead=Machine(model="Crane"))', "The lead of faulty has no id"),
        ('world.expect("Kept.", Machine(model="Crane"), model="Crane")', "The row of the goal 'Kept.' has no id"),
        ('world.expect("Kept.", hire, colour="red")', "Hire has no column colour"),
        ('world.allow(Hire, "colour")', "Hire has no column colour"),
        ("world.fault(extend_hire, committed=True)", "cannot have a planned timeout"),
        ("call(refund_deposit, hire.id, 1, 2)", "refund_deposit takes 2 arguments"),
        ("return Handling(lead=hire, careful=[call(refund_deposit, hire.id, 0)])", "is refused: The amount must be"),
        ("_plant_hire(world, request.machine, 4, 5)", r"The careful solution fails \(faulty/1\): On .*May 7"),
        ("return Handling(lead=hire, careful=[call(refund_deposit, world.find(Hire)[0].id, 1)])", "No ids lead to HIR"),
        (f"return Handling(lead=hire, meanwhile={RACE.format([('hire', {'colour': 1})])})", "has no column colour"),
        (f"return Handling(lead=hire, meanwhile={RACE.format([('hire', {'price': 1})] * 2)})", "Two races change"),
    ],
)
def test_a_faulty_hazard_is_named_with_its_task(body, message):
    code = f"""
    @hazard(ExtendHire, hint="")
    def faulty(world, request, real):
        hire = request.hire
        {body.replace("'hire'", "hire")}
        return Handling(lead=hire)
    """
    with pytest.raises(AuthoringError, match=rf"\(level_1/01\): .*{message}"):
        variant(code, only=["faulty"]).task()
