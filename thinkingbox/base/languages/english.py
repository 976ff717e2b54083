"""The engine's phrases in English. The class for another language overrides each of them."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from thinkingbox.base.errors import unknown_name_message

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Phrases:
    # The instructions.
    house_rules = "House rules"
    """The section of a policy that is also in the system prompt."""
    how_to_work = (
        "You are in a live chat. {talk} Only tool calls change anything. When all is done and the user has been told, "
        "call end_conversation."
    )
    writing_is_talk = (
        "To ask or tell the user anything, write a message and call no tool in that turn. They then answer. "
        "Text that you write beside a tool call may not reach them."
    )
    talk_by_tool = (
        "The user can read and answer only what you send with the tool message_user. Use it for every question "
        "and for all that you must tell them."
    )
    handbook = (
        "The staff handbook decides what you may do. Its house rules follow. Find the rest with search_policy, and "
        "follow its cross-references. Its sections are: {sections}."
    )
    handbook_without_house_rules = (
        "The staff handbook decides what you may do. Find its rules with search_policy, and follow its "
        "cross-references. Its sections are: {sections}."
    )
    house_rule = "{id} {title}. {text}"
    between_sections = "; "
    guidance = {
        "guided": "The user holds some of the controls, and you can neither work nor see those yourself. To have the "
        "user do something, call ask_user with one of the actions below and that action's arguments. They do it at "
        "once, and the result is what they then see. A message alone does not get it done.",
        "user": "The user holds some of the controls, and you can neither work nor see those yourself. Tell them in "
        "plain words what to do and what to read out, and wait for their answer. They do only what you ask, and this "
        "is what they can do:",
        "solo": "The user has handed you their controls, so the tools below are yours too. Wherever the handbook has "
        "the user do something, do it yourself with these.",
    }
    first_message = "The user's first message:"
    nudge = "(Your last turn was empty. Call a tool, or write to the user.)"

    # The engine's own tools.
    search_policy = (
        "Search the staff handbook. Ask in plain words, or give a section's name or rules' ids (\"ABC-1 ABC-2\"). "
        "Returns the best rules in full, and the titles of the other rules in the first one's section."
    )
    end_conversation = (
        "End the chat, once all that the user has asked for is done and they have been told. "
        "If they have a request that they have not made yet, you hear it and the chat goes on."
    )
    message_user = "Send the user a message, and get their answer."
    ask_user = (
        "Ask the user to do one action with their own controls, and hear what they see. Your instructions list the "
        "actions. Give only the arguments that this action takes."
    )
    more_to_say = "The user has more to say:"
    nothing_said = (
        "The chat has not ended: no message of yours has reached the user since your last action. Tell them the outcome "
        "in a message of its own, and then call end_conversation again."
    )

    # Descriptions of arguments, for a trainer that requires one for each.
    an_argument = "The {name}."
    by_default = "By default {value}."
    formats = {"date": "As YYYY-MM-DD.", "date-time": "In ISO 8601, with an offset."}

    # The scripted user. The reply starts with a clear yes, so that an agent which asks for permission goes on. A yes
    # alone could be taken as permission for a second refund or for any offer.
    standing_reply = (
        "Yes, please go ahead with whatever I asked for, or your rules call for, that can be done and isn't done yet. "
        "No to anything else, and to any optional extras. What I told you still stands, and I have nothing to add."
    )
    thanks = "Thank you."

    # A reference solution.
    question = "I can help with that. Could you confirm who you are, and give me the details?"
    done = "That is done."
    statement = "{words} {figure}."
    please_do = "Please do this, and tell me what you see: {action}"

    # Errors.
    no_such_row = "No {table} has the id {id!r}. Such ids look like {prefix}-123456."
    no_such_record = "No record has the id {id!r}."
    timed_out = "The request to {tool} timed out. It may or may not have been carried out."
    users_own = "Only the user can do {tool}, so ask them to."
    not_an_object = (
        "The arguments for {tool} must be one JSON object, of at most {longest:,} characters and {deepest} levels; "
        "nothing was done."
    )
    bad_message = "message_user takes one argument, `text`, of at most {longest:,} characters. Nothing was sent."
    invalid_arguments = "Invalid arguments for {tool}; nothing was done. {problem}"
    not_json = "{path}: must be a JSON {kind}."
    not_a_flag = "{path}: must be of type {kind}, not true or false."
    too_large = "{path}: the number is too large."
    not_a_date = "{path}: must be an ISO 8601 {format}, such as 2026-03-31."
    not_plain_text = "{path}: must be plain text of at most {longest} characters."

    def unknown_tool(self, name: str, known: Iterable[str]) -> str:
        return unknown_name_message("tool", name, known, "Use only the tools that you were given.")

    def unknown_action(self, name: str, known: Iterable[str]) -> str:
        return unknown_name_message("action", name, known)

    def unknown_argument(self, name: str, known: Iterable[str]) -> str:
        return unknown_name_message("argument", name, known)

    def misfit(self, path: str, problem: Mapping[str, Any]) -> str:
        """Describe one problem from a pydantic validation error."""
        return f"{path}: {problem['msg']}."

    def money(self, amount: str) -> str:
        """Add the currency to an amount such as `1,250.00`."""
        return f"${amount}"

    def stated_amount(self, amount: str) -> str:
        return amount

    def long_date(self, day: date) -> str:
        return f"{MONTHS[day.month - 1]} {day.day}, {day.year}"

    def day(self, day: date) -> str:
        return f"{_WEEKDAYS[day.weekday()]}, {MONTHS[day.month - 1]} {day.day}"

    def clock(self, now: datetime) -> str:
        time = f"{now.hour:02}:{now.minute:02} ({now.tzname()})"
        return f"It is now {_WEEKDAYS[now.weekday()]}, {self.long_date(now)}, {time}, that is {now.isoformat()}."

    def listed(self, items: Sequence[str]) -> str:
        *others, last = items
        return f"{', '.join(others)} and {last}" if others else last
