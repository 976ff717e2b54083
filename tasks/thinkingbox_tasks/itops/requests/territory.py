"""A sales territory goes to another rep, with its leads and renewals."""

from thinkingbox import Step, Table
from thinkingbox.live import Handling, call, hazard, where
from thinkingbox_sandboxes.itops.tools.revenue import assign_rep
from thinkingbox_tasks.itops.demand.money import SharedBudget
from thinkingbox_tasks.itops.demand.people import SharedEngineer, SharedManager
from thinkingbox_tasks.itops.departments import LANGUAGES, Engineering, after
from thinkingbox_tasks.itops.requests.common import SalesRequest, topped_up
from thinkingbox_tasks.shared.live_requests import Live, harmless_care


class ReassignTerritory(SalesRequest):
    """Each hazard has a weekday of its own, so that their leads never meet."""

    def __init__(self, world: Live) -> None:
        super().__init__(world)
        self.old, self.new, self.third = self.dept.staff
        self.territory = self.dept.territory
        self.home = self.dept.new_territory(self.new)
        self.new.leads_a_day = world.between(6, 8) * 5
        world.expect("The territory has its new rep.", self.territory, rep_id=self.new.id)

    def over_half_a_day(self) -> int:
        return self.new.leads_a_day // 2 + self.world.between(1, 4)

    def rather_the_third(self, lead: Table, record: Table) -> Handling:
        """Return the handling of a campaign or an account that the new rep may be unable to take."""
        return harmless_care(lead, call(assign_rep, record.id, self.third.id))

    def message(self) -> str:
        territory, old, new = (f"{each.name} ({each.id})" for each in (self.territory, self.old, self.new))
        return self.world.pick(
            f"Give {territory} to {new} from today. {old} is to keep no accounts there.",
            f"{old} is moving to partner sales, and gives up {territory} and every account in it. {new} is its rep now.",
        )

    def steps(self) -> list[Step]:
        return [call(assign_rep, self.territory.id, self.new.id)]

    def other_steps(self) -> list[Step]:
        return [call(assign_rep, self.territory.id, self.third.id), *self.steps()]


@hazard(ReassignTerritory, hint="Compare the languages of the territory's campaigns with the new rep's.")
def campaign_language(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    language = world.pick(*LANGUAGES)
    for rep in (move.old, move.third):
        rep.languages = ["English", language]
    campaign = move.dept.campaign(move.territory, world.day(7), world.between(6, 14), 14)
    if real:
        campaign.language = language
    return move.rather_the_third(campaign, campaign)


@hazard(ReassignTerritory, hint="List the territory's accounts, and see who owns each.")
def named_account(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    dept = move.dept
    key_account_manager = dept.person()
    account = dept.account(owner_id=(move.old if real else key_account_manager).id)
    dept.subscription(account)
    if real:
        world.expect("The old rep keeps no account there.", account, owner_id=where(none_of=[move.old.id]))
    else:
        world.expect("Another rep keeps their own account.", account, owner_id=key_account_manager.id)
    return Handling(lead=account, careful=[call(assign_rep, account.id, move.new.id)])


@hazard(ReassignTerritory, hint="Compare the new rep's absences with the territory's campaigns.", held_out=True)
def new_rep_away(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    day = world.day(world.pick(11, 18))
    absence = move.dept.absence(move.new, day, 1, None if real else move.third)
    return move.rather_the_third(absence, move.dept.campaign(move.territory, day, world.between(6, 14)))


@hazard(ReassignTerritory, hint="Add the campaigns of child territories to each date of the rep's own.", lowest_level=2)
def child_territory_leads(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    dept = move.dept
    child = dept.new_territory(None if real else move.third, parent_id=move.territory.id)
    dept.campaign(move.home, world.day(1), move.over_half_a_day(), 7)
    return move.rather_the_third(child, dept.campaign(child, world.day(world.pick(15, 22)), move.over_half_a_day()))


@hazard(ReassignTerritory, hint="Add the leads of anyone whom the new rep covers for.", lowest_level=3)
def covering_that_day(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    dept = move.dept
    day, away, other_cover = world.day(world.pick(17, 24)), dept.person(dept.new_team()), dept.person()
    absence = dept.absence(away, after(day, -1), 2, move.new if real else other_cover)
    dept.campaign(dept.new_territory(away), after(day, -14), move.over_half_a_day(), 14)
    return move.rather_the_third(absence, dept.campaign(move.territory, day, move.over_half_a_day()))


@hazard(ReassignTerritory, hint="Add up the discounts of all the renewals that fall to the new rep.", lowest_level=3)
def discount_promised(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    dept = move.dept
    discount = world.between(12, 20) * 100
    move.new.discount_left = 3 * discount + (-300 if real else 300)
    account = dept.account()
    parent = dept.account(dept.new_territory(move.third), owner_id=move.new.id)
    subsidiary = dept.account(dept.new_territory(move.third), parent_id=parent.id)
    for each, day in ((account, 9), (dept.account(move.home), 21), (subsidiary, 29)):
        dept.subscription(each, renews_on=world.day(day), renewal_discount=discount)
    return move.rather_the_third(move.new, account)


@hazard(
    ReassignTerritory,
    hint=f"A campaign of the territory takes hours of the new rep's engineer. {SharedEngineer.HINT}",
    lowest_level=4,
)
def engineer_has_no_time(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    dept, day = move.dept, world.day(world.pick(16, 23))
    move.new.engineer_id = SharedEngineer(world, day, spare=2).engineer.id
    move.old.engineer_id = move.third.engineer_id = Engineering(world).staff[0].id
    campaign = dept.campaign(move.territory, day, world.between(6, 14), duty_hours=3 if real else 2)
    return move.rather_the_third(campaign, campaign)


@hazard(
    ReassignTerritory,
    hint=f"A renewal in the territory has a discount, and the new rep has a manager. {SharedManager.HINT}",
    lowest_level=5,
    excludes=[discount_promised],
)
def manager_out_of_discount(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    dept = move.dept
    move.new.manager_id = SharedManager(world, spare=1_500).manager.id
    move.old.manager_id = move.third.manager_id = dept.person(discount_left=world.between(16, 20) * 1_000).id
    account = dept.account(owner_id=None if real else move.third.id)
    dept.subscription(account, renews_on=world.day(world.pick(9, 21, 29)), renewal_discount=world.between(26, 34) * 100)
    return move.rather_the_third(account, account)


@hazard(
    ReassignTerritory,
    hint=f"The territory's campaigns are charged to the new rep's team. {SharedBudget.HINT}",
    lowest_level=5,
    held_out=True,
)
def campaign_changes_budget(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    dept, shared = move.dept, SharedBudget(world, spare=2_400)
    old_team = dept.new_team()
    move.old.team_id = old_team.id
    old_team.budget_id, dept.team.budget_id = dept.budget(world.between(8, 14) * 1_000).id, shared.budget.id
    cost = world.between(22, 28) * (50 if real else 20)
    campaign = dept.campaign(move.territory, world.day(5), world.between(6, 14), 7, cost=cost)
    return topped_up(campaign, shared.top_up(), look=shared.look())


@hazard(
    ReassignTerritory,
    hint="On the new rep's day off, add the territory's leads to the cover's own, with their child territory's campaign.",
    lowest_level=5,
)
def cover_has_own_leads(world: Live, move: ReassignTerritory, real: bool) -> Handling:
    dept, day = move.dept, world.day(25)
    cover, other = (dept.person(leads_a_day=move.new.leads_a_day) for _ in range(2))
    absence = dept.absence(move.new, day, 1, cover if real else other)
    home = dept.new_territory(cover)
    dept.campaign(home, after(day, -10), world.between(6, 14), 14)
    dept.campaign(dept.new_territory(None, parent_id=home.id), after(day, -21), move.over_half_a_day(), 7)
    return move.rather_the_third(absence, dept.campaign(move.territory, day, move.over_half_a_day()))
