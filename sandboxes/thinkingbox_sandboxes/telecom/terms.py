"""The parameters of the telecom policy. Money is in cents."""

from dataclasses import dataclass

from thinkingbox import Terms, figure
from thinkingbox_sandboxes.telecom.tables import ACCESS_POINT, MESSAGE_CENTRE


@dataclass(frozen=True)
class TelecomTerms(Terms):
    month_days: int = figure(30)
    good_mbps: int = figure(20, 15, 25)
    access_point: str = figure(ACCESS_POINT)
    message_centre: str = figure(MESSAGE_CENTRE)
    manager_limit: int = figure(2_500, 2_000, 2_700)
    small_boost_days: int = figure(5, 4, 6, 7)

    esim_fee: int = figure(800, 600, 1_100)
    esim_repeat_days: int = figure(90, 60, 120)
    warranty_days: int = figure(365, 540, 730)

    extension_limit: int = figure(9_000, 8_000, 11_000)
    extension_days: int = figure(10, 7, 14)
    reconnection_fee: int = figure(1_200, 900, 1_400)
    reconnection_free_days: int = figure(2, 1, 3)
    lost_days: int = figure(21, 14, 28)

    late_grace_days: int = figure(3, 2, 4)
    premium_repeat_days: int = figure(180, 120, 270)
    credit_limit: int = figure(7_500, 7_000, 9_000)
    outage_hours: int = figure(8, 6, 12)
    outage_claim_days: int = figure(30, 21, 45)
