"""The parameters of the retail policy. Money is in cents."""

from dataclasses import dataclass

from thinkingbox import Terms, figure


@dataclass(frozen=True)
class RetailTerms(Terms):
    high_priority_total: int = figure(75_000, 60_000, 90_000)

    late_grace_days: int = figure(3, 2, 4, 5)
    late_credit_standard: int = figure(1_000, 800, 1_200)
    late_credit_plus: int = figure(1_500, 1_400, 1_800)
    late_credit_premier: int = figure(2_500, 2_200, 3_000)
    lost_after_days: int = figure(10, 8, 12)
    doorstep_wait_days: int = figure(2, 3, 4)
    claims_before_review: int = figure(2, 3)
    claim_history_days: int = figure(365, 270, 300)
    carrier_liability: int = figure(30_000, 25_000, 35_000)
    signature_from: int = figure(25_000, 20_000, 28_000)

    damage_report_days: int = figure(7, 5, 10)
    allowance_percent: int = figure(15, 12, 18)
    allowance_cap: int = figure(9_000, 7_500, 8_000)
    keep_up_to: int = figure(4_000, 3_500, 5_000)

    return_days_standard: int = figure(30, 28, 35)
    return_days_plus: int = figure(45, 42, 50)
    return_days_premier: int = figure(60, 65, 75)
    return_days_electronics: int = figure(15, 14, 18)
    restocking_percent: int = figure(12, 8, 15)
    label_fee: int = figure(795, 695, 895)
    collection_fee: int = figure(4_900, 3_900, 5_900)
    instant_refund_up_to: int = figure(20_000, 18_000, 22_500)
    overdue_return_days: int = figure(21, 18, 25)
    used_percent: int = figure(20, 15, 25)
    incomplete_percent: int = figure(35, 30, 40)
    refund_promise_days: int = figure(5, 4, 7)
    late_refund_credit: int = figure(750, 500, 900)

    made_to_order_hours: int = figure(48, 36, 72)
    made_to_order_percent: int = figure(25, 20, 30)
    intercept_fee: int = figure(1_450, 1_250, 1_650)
    redirect_fee: int = figure(950, 850, 1_150)
    new_address_limit: int = figure(100_000, 90_000, 120_000)

    price_match_days: int = figure(14, 10, 21)
    price_match_percent: int = figure(20, 15, 25)
    promotion_claim_days: int = figure(10, 7, 12)
    hold_drops_days: int = figure(7, 5, 8)
    double_charge_from: int = figure(15_000, 12_000, 18_000)
    double_charge_credit: int = figure(2_000, 1_500, 2_500)

    deductible: int = figure(3_500, 2_900, 4_500)
    repair_from: int = figure(12_000, 10_000, 14_000)
    repairs_before_replacing: int = figure(2, 3)
    plan_cooling_days: int = figure(30, 21, 40)

    late_change_hours: int = figure(48, 36, 60)
    late_change_fee: int = figure(2_500, 2_000, 3_000)
    missed_visit_credit: int = figure(3_000, 2_500, 4_000)
    call_out_fee: int = figure(4_500, 4_000, 5_500)

    points_standard: int = figure(2, 1)
    points_plus: int = figure(3, 4)
    points_premier: int = figure(5, 6)
    points_post_days: int = figure(7, 5, 10)
    points_block: int = figure(500, 400, 600)
    block_value: int = figure(500, 450, 600)
    premier_bonus_percent: int = figure(20, 10, 25)

    plus_fee: int = figure(5_900, 4_900, 6_900)
    premier_fee: int = figure(14_900, 12_900, 16_900)
    membership_cooling_days: int = figure(14, 10, 21)
    welcome_points: int = figure(750, 650, 900)
    welcome_days_left: int = figure(180, 150, 200)
    reissue_fee: int = figure(400, 300, 500)
    known_address_days: int = figure(30, 21, 45)

    late_credits_most: int = figure(3, 4)
    late_credit_days: int = figure(90, 75, 120)
    free_labels: int = figure(4, 3, 5)
    free_label_days: int = figure(90, 80, 120)
    early_refunds_most: int = figure(30_000, 27_500, 32_500)
    price_match_most: int = figure(20_000, 18_000, 22_000)
    price_match_history_days: int = figure(180, 150, 190)
    poor_packing_from: int = figure(5, 4)
