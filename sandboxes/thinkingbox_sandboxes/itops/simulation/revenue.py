"""Leads, amendments, renewals, bills and customers' usage."""

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.itops.simulation.directory import Directory
from thinkingbox_sandboxes.itops.simulation.ledger import Ledger, by_day
from thinkingbox_sandboxes.itops.simulation.usage import Usage
from thinkingbox_sandboxes.itops.tables import (
    Account,
    Agreement,
    Amendment,
    Campaign,
    Person,
    Plan,
    Subscription,
    Territory,
    Workload,
)


class Revenue:
    def __init__(self, future: Future[Terms], ledger: Ledger, directory: Directory, usage: Usage) -> None:
        self._future = future
        self._ledger = ledger
        self._directory = directory
        self._usage = usage
        self._campaigns_on = by_day(future, Campaign)
        self._workloads_on = by_day(future, Workload)

    def run_day(self) -> None:
        future, today, find = self._future, self._future.today, self._directory.find
        for amendment in find(Amendment, effective_on=today):
            if amendment.status == "signed":
                self._amend(amendment)
        for campaign in self._campaigns_on[today]:
            self._route_leads(campaign)
            self._usage.send_requests(campaign.service_id, campaign, campaign.requests)
        for subscription in find(Subscription, renews_on=today):
            self._renew(subscription)
        for subscription in find(Subscription, bills_on=today):
            price = future.get(Plan, subscription.plan_id).seat_price
            self._charge(subscription, subscription, subscription.seats * price)
        for workload in self._workloads_on[today]:
            self._run_workload(workload)
        for agreement in future.all(Agreement):
            self._check_agreement(agreement)

    def _amend(self, amendment: Amendment) -> None:
        subscription = self._future.get(Subscription, amendment.subscription_id)
        subscription.seats = amendment.seats
        if amendment.plan_id != subscription.plan_id:
            # Order forms only ever restate a plan. The row keeps the right one, so that the harm is reported once.
            text = (
                f"{amendment.id} took {subscription.id} off {subscription.plan_id}, the plan that it was meant to be on"
            )
            self._future.incident("plan_undone", amendment, text, because=[subscription])

    def _territory_rep(self, territory_id: str) -> tuple[str, list[Territory]]:
        """Return who serves a territory, and the territories that led to them. A top territory always has a rep."""
        territories = [self._future.get(Territory, territory_id)]
        while not territories[-1].rep_id:
            territories.append(self._future.get(Territory, str(territories[-1].parent_id)))
        return territories[-1].rep_id, territories

    def _lineage(self, account_id: str) -> tuple[list[Account], list[Account]]:
        """Return an account and its parents as they are after merges, and the duplicates that were passed on the way."""
        accounts: dict[str, Account] = {}
        next_id: str | None = account_id
        while next_id and next_id not in accounts:
            account = accounts[next_id] = self._future.get(Account, next_id)
            next_id = account.merged_into_id or account.parent_id
        active = [each for each in accounts.values() if not each.merged_into_id]
        return active, [each for each in accounts.values() if each.merged_into_id]

    def _route_leads(self, campaign: Campaign) -> None:
        rep_id, territories = self._territory_rep(campaign.territory_id)
        duty = self._directory.on_duty(campaign.rep_id or rep_id, campaign, territories)
        if not duty:
            return
        rep, via = duty
        self._ledger.claim("leads", rep, rep.leads_a_day, campaign, campaign.leads, per=self._future.today, via=via)
        self._usage.take_hours(rep.engineer_id or rep.id, campaign, campaign.duty_hours, via)
        self._usage.charge_team(rep, campaign, campaign.cost, via)
        if campaign.language not in rep.languages:
            text = f"the leads of {campaign.id} went to {rep.name}, who does not speak {campaign.language}"
            self._future.incident("wrong_language", campaign, text, because=via)

    def _renew(self, subscription: Subscription) -> None:
        accounts, duplicates = self._lineage(subscription.account_id)
        rep_id, territories = self._territory_rep(accounts[0].territory_id)
        owner_id = next((each.owner_id for each in accounts if each.owner_id), rep_id)
        duty = self._directory.on_duty(owner_id, subscription, [*accounts, *duplicates, *territories])
        if not duty:
            return
        rep, via = duty
        week = self._future.today.isocalendar().week
        self._ledger.claim("renewals", rep, rep.renewals_a_week, subscription, per=week, via=via)
        discount = subscription.renewal_discount
        for giver in (rep, *self._directory.find(Person, id=rep.manager_id)):
            self._ledger.claim("dollars of discount", giver, giver.discount_left, subscription, discount, via=via)
        self._usage.take_hours(rep.engineer_id or rep.id, subscription, subscription.duty_hours, via)

    def _charge(self, subscription: Subscription, needy: Table, dollars: int) -> None:
        accounts, duplicates = self._lineage(subscription.payer_id)
        if accounts[0].wallet_id:
            self._usage.charge_wallet(accounts[0].wallet_id, needy, dollars, [subscription, *duplicates])

    def _run_workload(self, workload: Workload) -> None:
        subscription = self._future.get(Subscription, workload.subscription_id)
        plan = self._future.get(Plan, subscription.plan_id)
        if workload.feature not in (*plan.features, *subscription.added_features):
            text = f"{workload.id} failed, because {subscription.id} did not have {workload.feature}"
            self._future.incident("no_feature", workload, text, because=[subscription])
        accounts, duplicates = self._lineage(subscription.account_id)
        quota_id = next((each.quota_id for each in accounts if each.quota_id), None)
        self._usage.call_api(quota_id, workload, workload.calls, duplicates)
        self._usage.send_requests(plan.service_id, workload, workload.calls, [subscription])
        self._usage.store(plan.volume_id, workload, workload.writes_gb)
        self._charge(subscription, workload, workload.calls * plan.rate // 1_000)

    def _check_agreement(self, agreement: Agreement) -> None:
        subscriptions = self._directory.find(Subscription, agreement_id=agreement.id)
        live = [each for each in subscriptions if each.starts_on <= self._future.today]
        seats = sum(each.seats for each in live if each.plan_id in agreement.plan_ids)
        if seats < agreement.min_seats:
            text = f"{agreement.id} lapsed with {seats} of its {agreement.min_seats} seats"
            self._future.incident("agreement_lapsed", agreement, text, because=subscriptions)
