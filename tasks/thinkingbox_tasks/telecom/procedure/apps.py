"""Causes that stop picture messages, one app or the hotspot while mobile data itself works."""

from thinkingbox_sandboxes.telecom.phone.checks import try_hotspot
from thinkingbox_sandboxes.telecom.phone.screens import ADULTS_ONLY, read_app_settings, read_network_settings
from thinkingbox_sandboxes.telecom.phone.simulation import NOT_FOUND
from thinkingbox_sandboxes.telecom.phone.state import MESSAGES
from thinkingbox_sandboxes.telecom.phone.switches import set_app_data, set_hotspot, set_hotspot_band
from thinkingbox_sandboxes.telecom.tools.accounts import set_feature
from thinkingbox_sandboxes.telecom.tools.money import change_plan, list_plans
from thinkingbox_tasks.telecom.procedure.case import Case


def picture_feature(case: Case) -> None:
    if case.desk.rule("APP-1", not case.line.picture_messages):
        case.write(set_feature, case.line_id, "picture_messages", True)


def app_data(case: Case) -> None:
    wanted = MESSAGES if case.request == "picture_messages" else case.desk.ask("app", latest="GEN-4")
    for app in case.look(read_app_settings):
        if not app.mobile_data and case.desk.rule("APP-2", app.name == wanted):
            case.have_user(set_app_data, app.name, True)


def content_filter(case: Case) -> None:
    if not case.line.content_filter:
        return
    app = next(app for app in case.look(read_app_settings) if app.name == case.desk.ask("app", latest="GEN-4"))
    if case.desk.rule("APP-3", app.rated == ADULTS_ONLY) and case.approved():
        case.write(set_feature, case.line_id, "content_filter", False)


def hotspot_visible(case: Case) -> None:
    if not case.look(read_network_settings).hotspot:
        case.have_user(set_hotspot, True)
    if case.desk.rule("HOT-3", case.look(try_hotspot) == NOT_FOUND):
        case.have_user(set_hotspot_band, "2.4 GHz")


def hotspot_plan(case: Case) -> None:
    desk, old = case.desk, case.file.plan
    if old.hotspot:
        return
    plans = {plan.name.lower(): plan for plan in desk.call(list_plans) if plan.hotspot}
    fitting = next(name for name, plan in plans.items() if plan.on_sale and plan.data_mb >= old.data_mb)
    new = plans[desk.choose("HOT-1", fitting, *plans)]
    if case.approved() and case.consents(new.monthly_cents, "monthly_budget"):
        extra = new.monthly_cents - old.monthly_cents
        cents = desk.value("HOT-2", pro_rata=case.pro_rata(extra, case.days_left), whole_month=extra)
        case.write(change_plan, case.line_id, new.id)
        case.charge("plan_change", cents)
