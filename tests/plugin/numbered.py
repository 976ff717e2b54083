"""The test domains have numbered ids such as `kiosk-001`, as if a manifest had pinned them, and belong to no suite."""

from thinkingbox import Domain


class NumberedDomain(Domain):
    @property
    def pinned_ids(self):
        return self.positions
