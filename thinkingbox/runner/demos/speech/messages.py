"""Words a procedure's demonstration: the question at the start, and a report and a ticket's note for each request."""

import re
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from thinkingbox.base.records.brief import Line
from thinkingbox.base.records.events import Event
from thinkingbox.base.text import join_text
from thinkingbox.domain.generation.demo_guide import DemoGuide, Ruling
from thinkingbox.runner.demos.player import Player
from thinkingbox.runner.demos.speech.actions import Action, Narrator
from thinkingbox.runner.demos.speech.templates import choose, fill, fresh_sentence
from thinkingbox.runner.demos.speech.voices import voice_for
from thinkingbox.runner.demos.tracing import Report, Statement

_SHORT_CLAUSE = 55
"""Two clauses of up to this many characters may share a sentence."""
_CHANCE_OF_PAPERWORK = 0.6
"""How often a report mentions the ticket."""
_CLAUSES_FOR_A_LIST = (3, 6)
"""From the first number of clauses on, they may be written as a list. From the second on, they always are."""


class Speaker:
    def __init__(self, player: Player, guide: DemoGuide, random: Random) -> None:
        self._player = player
        self._guide = guide
        self._random = random
        self._brief = player.task.brief
        self._voice = voice_for(player.task.setting.language)
        name = self._brief.opening.facts.get("name")
        self._name = self._voice.address(name) if name and str(name) in self._brief.opening.text else None

    def question(self) -> str:
        """Ask for the facts that the request needs and the opening has not given."""
        opening, answer = self._brief.turns()[:2]
        request = opening.facts.get("request")
        needed = [fact for fact in self._guide.questions if request in self._guide.asked_only_for.get(fact, [request])]
        missing = [fact for fact in needed if fact in answer.facts and not opening.facts.get(fact)]
        facts = self._choose_each(self._guide.questions[fact] for fact in missing)
        asked = self._voice.listed(facts or self._choose_each([self._voice.any_details]))
        greeting = self._fill(self._voice.greeting, name=self._name)
        acknowledgement = self._fill(self._voice.acknowledgement, topic=self._topic(opening))
        return _paragraph([greeting, acknowledgement, self._fill(self._voice.question, facts=asked)])

    def report(self, report: Report, calls: Sequence[Event], number: int) -> str:
        """Tell the user what was done and refused for the request with this number, which is counted from 0."""
        voice = self._voice
        narrator = Narrator(self._player, self._guide, self._random, [each.value for each in report.statements])
        writes = [call for call in calls if call.effects]
        if not self._guide.actions and (report.sentences or report.statements):
            writes = []  # The procedure's own sentences read better than the names of tools.
        paperwork = [call for call in writes if self._is_paperwork(call)]
        work = [call for call in writes if call not in paperwork]
        request = self._request(number)
        own, users = self._clauses(narrator, work, request)
        recorded = narrator.clauses([Action.of(call) for call in paperwork])

        is_refused = report.outcome in self._guide.refused
        is_refused_whole = is_refused and not (own and self._guide.may_refuse_in_part)
        refusal = self._refusal(self._reasons(report, request, narrator), is_whole=is_refused_whole)
        start = [
            self._fill(voice.later_opener if number else voice.opener, name=self._name, topic=self._topic(request))
        ]
        end = self._statements([each for each in report.statements if each.value not in narrator.stated])
        end += self._for_rulings(report, self._guide.explanations)
        if is_refused_whole:
            start += refusal
        else:
            end += refusal
        end += [self._reword(sentence) for sentence in dict.fromkeys(report.sentences)]
        if not (own or users or is_refused or any(end)):
            end.append(self._fill(voice.nothing_changed))
        if self._random.random() < _CHANCE_OF_PAPERWORK:
            end += [self._fill(voice.recorded, clause=clause) for clause in recorded]
        end.append(self._fill(voice.closer))
        with_user = self._sentences(users, voice.user_did, voice.user_also_did)
        return self._lay_out(start, own, [*with_user, *end])

    def note(self, report: Report, calls: Sequence[Event], number: int) -> str:
        """Sum up a request for colleagues: what was asked, what has been done so far, and what was refused."""
        voice = self._voice
        narrator = Narrator(self._player, self._guide, self._random, [each.value for each in report.statements])
        request = self._request(number)
        work = [call for call in calls if call.effects and not self._is_paperwork(call)]
        own, users = self._clauses(narrator, work, request)
        sentences = [self._fill(voice.note_topic, topic=self._topic(request))]
        sentences += [self._fill(voice.note_done, clause=_capitalized(clause)) for clause in own]
        sentences.append(self._fill(voice.note_with_user, clauses=voice.clauses(users) if users else None))
        for reason, items in self._reasons(report, request, narrator):
            sentences.append(self._fill(voice.note_refused, reason=reason or None, items=items))
        if not work:
            sentences.append(self._fill(voice.note_no_change))
        return voice.in_third_person(_paragraph(sentences))

    def _request(self, number: int) -> Line:
        return [self._brief.opening, *self._brief.later][min(number, len(self._brief.later))]

    def _clauses(self, narrator: Narrator, work: Sequence[Event], request: Line) -> tuple[list[str], list[str]]:
        """Return the clauses for the agent's own writes, and those for the user's."""
        own: list[Action] = []
        users: list[Action] = []
        previous_tool = None
        for call in work:
            action = Action.of(call)
            context = {"request": request.facts.get("request"), "previous_tool": previous_tool}
            (users if self._is_users(call) else own).append(Action(action.tool, context | action.fields))
            previous_tool = action.tool
        return narrator.clauses(own), narrator.clauses(users)

    def _lay_out(self, start: list[str], clauses: list[str], end: list[str]) -> str:
        if len(clauses) >= self._random.randint(*_CLAUSES_FOR_A_LIST):
            heading = _paragraph([*start, self._fill(self._voice.did_list)])
            items = [f"- {_capitalized(clause)}" for clause in clauses]
            return _paragraphs(["\n".join([heading, *items]), _paragraph(end)])
        body = [*start, *self._sentences(clauses, self._voice.did, self._voice.also_did)]
        if len(clauses) > 1 and self._random.random() < 0.5:
            return _paragraphs([_paragraph(body), _paragraph(end)])
        return _paragraph([*body, *end])

    def _sentences(self, clauses: list[str], first_frame: str, later_frame: str) -> list[str]:
        groups: list[list[str]] = []
        for clause in clauses:
            if groups and len(groups[-1]) == 1 and _go_together(groups[-1][0], clause):
                groups[-1].append(clause)
            else:
                groups.append([clause])
        sentences: list[str] = []
        for group in groups:
            frame = later_frame if sentences else first_frame
            sentences.append(fresh_sentence(frame, {"clause": self._voice.clauses(group)}, sentences, self._random))
        return sentences

    def _is_users(self, call: Event) -> bool:
        return call.side == "user" and Action.of(call).tool not in self._guide.on_users_behalf

    def _is_paperwork(self, call: Event) -> bool:
        return all(self._player.task.setting.shapes[effect.table].paperwork for effect in call.effects)

    def _topic(self, request: Line) -> str | None:
        topic = self._guide.topics.get(str(request.facts.get("request")))
        return topic and choose(topic, self._random)

    def _reasons(self, report: Report, request: Line, narrator: Narrator) -> list[tuple[str, str | None]]:
        """Return each reason for a refusal, with the names of the items that it struck if they are known."""
        guide = self._guide
        reasons = []
        for rule, outcome in dict.fromkeys(report.rulings):
            if template := guide.refusals.get((rule, outcome)):
                reasons.append((choose(template, self._random), narrator.names_of(report.left_out.get(rule, []))))
        if not reasons and report.outcome in guide.refused:
            template = guide.refused.get(f"{report.outcome} {request.facts.get('request')}")
            reasons.append((choose(template or guide.refused[report.outcome], self._random), None))
        return reasons

    def _refusal(self, reasons: Sequence[tuple[str, str | None]], *, is_whole: bool) -> list[str]:
        """Return the sentences that say no and why, which are none if nothing was refused."""
        voice = self._voice
        sentences: list[str] = []
        if is_whole and len(reasons) > 1 and any(items for _, items in reasons):
            sentences.append(self._fill(voice.refusal))
        for reason, items in reasons:
            if is_whole and not sentences:
                frame = voice.refusal
            elif items:
                frame = voice.item_reason if is_whole else voice.item_refusal
            else:
                frame = voice.further_reason if sentences else voice.partial_refusal
            sentences.append(fresh_sentence(frame, {"reason": reason or None, "items": items}, sentences, self._random))
        return sentences

    def _for_rulings(self, report: Report, wordings: Mapping[Ruling, str]) -> list[str]:
        return self._choose_each(wordings[ruling] for ruling in report.rulings if ruling in wordings)

    def _statements(self, statements: Sequence[Statement]) -> list[str]:
        """Return the sentences that state these values. Values that have the same words share one."""
        values: dict[str, list[str]] = {}
        for each in statements:
            shown = str(each.value)
            if isinstance(each.value, int):
                shown = self._voice.money(each.value) if each.kind == "cents" else f"{each.value:,}"
            values.setdefault(each.words, []).append(shown)
        sentences = []
        for words, listed in values.items():
            value = self._voice.listed(listed)
            sentences.append(
                self._reword(words, self._fill(self._voice.statement, words=words, value=value), value=value)
            )
        return sentences

    def _reword(self, sentence: str, default: str = "", **fields: str) -> str:
        for pattern, template in self._guide.rewordings.items():
            if match := re.fullmatch(pattern, sentence):
                return self._fill(template, **match.groupdict(), **fields)
        return default or sentence

    def _choose_each(self, templates: Iterable[str]) -> list[str]:
        return [choose(template, self._random) for template in dict.fromkeys(templates) if template]

    def _fill(self, template: str, /, **fields: str | None) -> str:
        return fill(template, fields.get, self._random) or ""


def _go_together(first: str, second: str) -> bool:
    """Tell whether two clauses read well in one sentence: both are short and plain, and their verbs differ."""
    are_plain = all(len(clause) <= _SHORT_CLAUSE and not re.search(", | and |，", clause) for clause in (first, second))
    return are_plain and first.split()[0] != second.split()[0]


def _capitalized(clause: str) -> str:
    return clause[0].upper() + clause[1:]


def _paragraph(sentences: Iterable[str]) -> str:
    return join_text(filter(None, sentences))


def _paragraphs(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, paragraphs))
