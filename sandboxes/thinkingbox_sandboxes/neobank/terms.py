"""The policy parameters of the bank's handbook. Money is in cents, and `bps` are hundredths of a percent."""

from dataclasses import dataclass

from thinkingbox import Terms, figure


@dataclass(frozen=True)
class BankTerms(Terms):
    apology_from: int = figure(2_000, 1_800, 2_200)
    apology: int = figure(1_500, 1_000, 1_250)
    senior_age: int = figure(75, 72, 78)
    overdraft_fee: int = figure(1_800, 1_600, 2_100)

    dispute_days: int = figure(40, 35, 45)
    write_off_up_to: int = figure(2_500, 2_000, 3_000)
    provisional_basic: int = figure(50_000, 45_000, 55_000)
    provisional_plus: int = figure(90_000, 80_000, 100_000)
    report_days: int = figure(2, 3, 4)
    late_report_excess: int = figure(5_000, 4_000, 6_000)
    goods_wait_days: int = figure(10, 8, 12)
    subscription_notice_days: int = figure(3, 2, 4)
    decide_days: int = figure(10, 8, 12)
    decide_days_abroad: int = figure(20, 18, 24)
    late_decision_daily: int = figure(300, 250, 400)
    late_decision_cap: int = figure(4_500, 4_000, 5_000)

    replacement_period: int = figure(270, 240, 300)
    free_cards_basic: int = figure(1, 2)
    free_cards_plus: int = figure(3, 4)
    replacement_fee: int = figure(900, 700, 1_100)
    express_fee: int = figure(1_650, 1_450, 1_950)
    mandate_idle_days: int = figure(60, 45, 75)
    hold_days: int = figure(5, 4, 6)
    hold_days_travel: int = figure(15, 12, 18)
    hold_release_up_to: int = figure(40_000, 35_000, 50_000)

    recall_days: int = figure(10, 8, 12)
    recall_fee: int = figure(1_200, 1_000, 1_500)
    scam_days: int = figure(90, 75, 100)
    warned_percent: int = figure(55, 45, 65)
    scam_excess: int = figure(10_000, 7_500, 12_500)
    scam_cap: int = figure(300_000, 280_000, 330_000)
    scam_period: int = figure(300, 270, 330)

    limit_period: int = figure(30, 28, 35)
    new_payee_days: int = figure(7, 5, 10)
    new_payee_up_to: int = figure(30_000, 25_000, 35_000)
    wire_fee: int = figure(1_400, 1_100, 1_700)
    income_days: int = figure(90, 84, 98)
    income_percent: int = figure(70, 65, 80)
    limit_step: int = figure(10_000, 5_000, 25_000)
    limit_basic: int = figure(600_000, 550_000, 650_000)
    limit_plus: int = figure(1_200_000, 1_100_000, 1_400_000)
    overdrafts_barring: int = figure(3, 2)

    id_valid_days: int = figure(30, 21, 45)
    proof_age_days: int = figure(90, 60, 75)
    held_transfer_days: int = figure(5, 4, 7)

    courtesy_days: int = figure(60, 50, 70)
    courtesy_period: int = figure(300, 270, 330)
    courtesy_basic: int = figure(6_000, 5_500, 6_500)
    courtesy_plus: int = figure(9_500, 8_500, 10_500)
    courtesy_hardship: int = figure(4_000, 3_000, 4_500)
    rebate_cap: int = figure(2_000, 1_800, 2_300)
    foreign_bps_basic: int = figure(275, 250, 290)
    foreign_bps_plus: int = figure(80, 60, 95)
    closed_day_bps: int = figure(50, 40, 65)

    joining_fee: int = figure(7_900, 6_900, 8_900)
    loyalty_percent: int = figure(7, 6, 9)
    rejoin_days: int = figure(90, 60, 120)
    plus_term_days: int = figure(180, 150, 210)
    early_exit_fee: int = figure(4_500, 3_500, 5_500)

    interest_bps_basic: int = figure(210, 190, 240)
    interest_bps_plus: int = figure(385, 360, 410)
    free_withdrawals: int = figure(2, 3)

    skip_notice_days: int = figure(3, 2, 4)
    debit_claim_days: int = figure(56, 49, 63)
    wrong_debits_ending: int = figure(4, 3)
    consent_days: int = figure(14, 10, 21)
    bonus_kept_days: int = figure(180, 150, 210)
