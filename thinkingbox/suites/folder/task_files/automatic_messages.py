"""The messages that a reference solution gets if its task file has no `say` step."""

from thinkingbox.base.records.task import Brief


def messages_to_hear_user(brief: Brief) -> list[str]:
    """Return what the reference says before its first call, so that it hears everything that the user has to say."""
    messages = ["Please go on."] * (len(brief.turns()) - 1)
    messages += [reply.when[0] for reply in brief.replies]
    if brief.standing_reply:
        messages.append("Please go on.")
    return messages
