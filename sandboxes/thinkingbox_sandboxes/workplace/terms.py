"""The policy parameters of the workplace handbook. Money is in cents."""

from dataclasses import dataclass

from thinkingbox import Terms, figure


@dataclass(frozen=True)
class WorkplaceTerms(Terms):
    hardship_percent: int = figure(40, 30, 55)
    accommodation_extra: int = figure(30_000, 25_000, 40_000)
    probation_days: int = figure(90, 75, 100)

    delegation_days: int = figure(21, 18, 25)
    approval_days: int = figure(14, 10, 18)
    grant_days: int = figure(180, 150, 200)
    restricted_grant_days: int = figure(60, 45, 75)
    grant_idle_days: int = figure(45, 35, 55)
    cooling_days: int = figure(120, 90, 150)

    seat_idle_days: int = figure(60, 50, 75)
    purchase_limit: int = figure(60_000, 50_000, 75_000)

    refresh_days: int = figure(1_095, 1_000, 1_200)
    faults_for_refresh: int = figure(3, 2, 4)
    incident_days: int = figure(365, 300, 400)
    return_days: int = figure(7, 5, 9)
    write_off_days: int = figure(1_460, 1_300, 1_600)
    loss_cap: int = figure(90_000, 80_000, 100_000)

    claim_days: int = figure(45, 40, 55)
    receipt_above: int = figure(2_500, 2_000, 3_000)
    meal_cap: int = figure(7_500, 6_800, 8_400)
    hotel_cap: int = figure(21_000, 19_000, 23_500)
    mile_rate: int = figure(62, 58, 66)
    mile_rate_reduced: int = figure(37, 33, 41)
    full_rate_miles: int = figure(2_000, 1_800, 2_400)
    home_percent: int = figure(80, 70, 75)
    home_allowance: int = figure(50_000, 45_000, 60_000)
    home_days: int = figure(730, 600, 680)

    long_leave_days: int = figure(5, 4, 6)
    leave_notice_days: int = figure(14, 12, 16)
    team_off_limit: int = figure(2)
    sick_report_days: int = figure(10, 8, 12)
    self_certified_days: int = figure(5, 4, 6)
    sick_history_days: int = figure(365, 300, 330)
    sell_limit: int = figure(6, 5, 7)
    sell_keep: int = figure(4, 3, 5)

    setup_days: int = figure(5, 4, 6)
    clawback_days: int = figure(270, 240, 300)
    clawback_percent: int = figure(50, 40, 65)

    budget_junior: int = figure(180_000, 160_000, 200_000)
    budget_senior: int = figure(260_000, 240_000, 300_000)
    cancel_days: int = figure(5, 4, 6)
    cancel_percent: int = figure(35, 25, 45)
    renewal_days: int = figure(45, 40, 55)
