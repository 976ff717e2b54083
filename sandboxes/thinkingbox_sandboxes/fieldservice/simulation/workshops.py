"""The workshops, which test each machine that ships and each loan unit that comes back."""

from collections import defaultdict
from datetime import date, timedelta

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.fieldservice.simulation.equipment import back_on
from thinkingbox_sandboxes.fieldservice.tables import Goods, Loan, LoanUnit, Product, Workshop


class Workshops:
    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._tested: defaultdict[tuple[str | None, date], list[Table]] = defaultdict(list)
        for loan in future.all(Loan):
            product = future.get(Product, future.get(LoanUnit, loan.unit_id).product_id)
            self.tested(product, back_on(future, loan)).append(loan)

    def tested(self, product: Product, day: date) -> list[Table]:
        """Return a row for each unit that the product's workshop has taken on in the week of this day."""
        return self._tested[product.workshop_id, day - timedelta(days=day.weekday())]

    def has_room(self, product: Product, quantity: int) -> bool:
        if not product.workshop_id:
            return True
        limit = self._future.get(Workshop, product.workshop_id).units_a_week
        return len(self.tested(product, self._future.today)) + quantity <= limit

    def test(self, product: Product, goods: Goods) -> None:
        self.tested(product, self._future.today).extend([goods] * goods.quantity)
