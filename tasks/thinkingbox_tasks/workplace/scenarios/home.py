"""The home office allowance."""

from thinkingbox import Brief, Variant
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.workplace.planting import records
from thinkingbox_tasks.workplace.planting.story import Story
from thinkingbox_tasks.workplace.scenarios.training import book_course


@workflow(
    Variant("with_an_accommodation", "completed",
            {"CIR-4": True, "GEN-4": "corrected", "LEV-14": True, "HW-10": True}, "precedence", "correction",
            earlier="nearly_all", on_file="accommodation", changes_mind=True, says="worked", noted="dropped"),
    Variant("used_up_to_the_day", "limit_reached", {"EXP-14": True, "ACC-10": True}, "refusal", "near_threshold",
            earlier="all", on_file="past_accommodation", says="password"),
    Variant("last_day_of_probation", "too_early", {"CIR-5": True}, "refusal", "near_threshold",
            earlier="none", probation=0, noted="dropped_and_logged"),
    Variant("just_off_probation", "completed+completed",
            {"CIR-5": False, "EXP-13": False, "PPL-11": True, "LEV-14": True}, "near_threshold", "multi_request",
            earlier="none", probation=-1, seconded=True, noted="worked", then=book_course(spent="nothing")),
)  # fmt: skip
def home_office(story: Story, earlier: str, changes_mind: bool = False) -> Brief:
    world, terms, user = story.world, story.terms, story.user
    story.set_subject(None)
    if earlier != "none":
        used = terms.home_allowance - {"some": 27_000, "nearly_all": 100 * world.between(60, 120), "all": 0}[earlier]
        records.payroll(world, user, "home_office", 100 * world.between(90, 160), terms.home_days + 1)
        records.payroll(world, user, "home_office", used - 7_450, terms.home_days)
        records.payroll(world, user, "home_office", 7_450, 201, voided=True)
        records.payroll(world, user, "home_office", 7_450, 200)
        for ago in (270, 330, 390):
            records.payroll(world, user, "expenses", world.between(4_000, 60_000), ago)
    price = world.between(28_000, 42_000)
    opening = world.line(
        "I bought a {item} for working from home, for {price:money}. Can I claim it back?",
        "Could the firm put something towards the {item} I got for my home office? It cost {price:money}.",
        "I paid {price:money} for a {item} for my study at home, and I'd like whatever I'm entitled to.",
        item=world.pick("desk", "chair", "monitor"),
        price=price - 3_000 if changes_mind else price,
    )
    correction = world.line("I've just found the invoice, and it was {price:money} in fact.", price=price)
    return Brief(opening=opening, correction=correction if changes_mind else None, stances=[story.acceptance_line()])
