"""Systems that every business has. A sandbox takes them with `modules=[*SHARED, ...]` and gives its own `choices`."""

from thinkingbox_sandboxes.shared import helpdesk, identity, outbox

SHARED = (identity, helpdesk, outbox)
