"""The policy parameters of the railway handbook. Money is in fen."""

from dataclasses import dataclass

from thinkingbox import Terms, figure


@dataclass(frozen=True)
class RailwayTerms(Terms):
    request_minutes: int = figure(40, 35, 50)
    cutoff_minutes: int = figure(25, 20, 35)

    child_age: int = figure(13, 11, 12)
    child_percent: int = figure(55, 45, 60)
    silver_percent: int = figure(96, 95, 97)
    gold_percent: int = figure(92, 90, 93)
    student_percent: int = figure(70, 65, 80)
    student_trips: int = figure(5, 3, 6)

    waiting_hours: int = figure(3, 2, 4)
    waiting_limit: int = figure(3, 2, 4)
    waiting_fee: int = figure(600, 400, 900)
    waiting_exit_hours: int = figure(72, 48, 96)
    fulfilled_days: int = figure(2, 1, 3)

    change_free_hours: int = figure(96, 120, 144)
    change_percent: int = figure(8, 6, 11)
    destination_hours: int = figure(72, 48)
    destination_fee: int = figure(1_400, 1_100, 1_800)
    upgrade_points: int = figure(30, 25, 40)

    refund_free_hours: int = figure(144, 120, 168)
    refund_low_hours: int = figure(72, 48, 96)
    refund_middle_hours: int = figure(4, 3)
    refund_low_percent: int = figure(7, 4, 6)
    refund_middle_percent: int = figure(13, 12, 14)
    refund_high_percent: int = figure(22, 24, 28)
    changed_percent: int = figure(17, 16, 18)
    peak_percent: int = figure(6, 4, 8)
    least_fee: int = figure(900, 800, 1_100)
    gold_refunds: int = figure(2, 3)
    gold_days: int = figure(90, 60, 120)

    late_minutes: int = figure(45, 40, 55)
    very_late_minutes: int = figure(110, 100, 130)
    late_points: int = figure(4, 3, 5)
    very_late_points: int = figure(9, 8, 12)
    late_claim_days: int = figure(12, 10, 16)

    passenger_limit: int = figure(8, 7, 9)
    removal_days: int = figure(20, 14, 25)

    invoice_days: int = figure(100, 80, 120)
    reissue_limit: int = figure(2, 3)

    points_days: int = figure(45, 35, 50)
    standard_points: int = figure(2, 1)
    silver_points: int = figure(3, 4)
    gold_points: int = figure(6, 5, 7)
