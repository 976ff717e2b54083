"""One passenger's situation, in which a workflow plants its request."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, get_args

from thinkingbox import Brief, Line
from thinkingbox_sandboxes.railway.app.phone import Device, Document, Message, PaymentMethod
from thinkingbox_sandboxes.railway.tables import (
    Credential,
    Method,
    Passenger,
    PointsEntry,
    Request,
    Ticket,
    Tier,
    Train,
)
from thinkingbox_sandboxes.railway.terms import RailwayTerms
from thinkingbox_sandboxes.railway.tools.accounts import verify_identity
from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.shared.stories import BaseStory


@dataclass
class Story(BaseStory[RailwayTerms]):
    """An account holder, their partner and their phone. The fields are the twists that any workflow can take.

    An obstacle on the phone is planted only where the request must get past it, so clearing it is never a
    mistake.
    """

    before_another_request = (
        "还有一件事。",
        "对了，再帮我办件事。",
        "另外还要麻烦你一下。",
    )

    tier: Tier = "普通"
    code_arrives: bool = True
    """Whether today's verification code reaches the phone."""
    shared_phone: bool = False
    """Whether the app is signed in to somebody else's account."""
    face_check: bool = False
    outdated: bool = False
    no_camera: bool = False
    payment_fails: Literal["balance", "limit", "expired"] | None = None
    """The reason that the user's preferred payment method is refused."""

    def __post_init__(self) -> None:
        world = self.world
        # Early enough that a train some hours away still arrives before midnight.
        world.now = world.now.replace(hour=world.between(9, 13))
        self._cities = world.random.sample(records.CITIES, len(records.CITIES))
        self.home, self.elsewhere = self.city(), self.city()
        self.account, self.holder = records.account(world, tier=self.tier, face_check_due=self.face_check)
        self.partner = self.relative()
        self.document(self.holder)
        for days_ago in world.random.sample(range(20, 150), 2):
            self.credit_points(records.ticket(world, self.holder, self.train(world.moment(-days_ago), self.elsewhere)))

    def city(self) -> str:
        """Return a city that the story has not used yet."""
        return self._cities.pop()

    def relative(self, age: int = 0, **columns: Any) -> Passenger:
        born = {"born_on": records.birth_date(self.world, age)} if age else {}
        return records.passenger(self.world, self.account, **born | columns)

    def child(self, age: int = 0, **columns: Any) -> Passenger:
        return self.relative(age, name=records.new_name(self.world, self.holder.name[0]), **columns)

    def student(self, school: str, valid_for: int = 120) -> Passenger:
        return self.child(20, home_city=self.home, school_city=school, student_until=self.world.day(valid_for))

    def document(self, who: Passenger, **columns: Any) -> Document:
        usual: dict[str, Any] = {
            "kind": "身份证",
            "name": who.name,
            "valid_until": self.world.day(self.world.between(200, 3000)),
        }
        return self.world.add(Document(id_tail=who.id_tail, born_on=who.born_on, **usual | columns))

    def train(self, departs: datetime, destination: str = "", **columns: Any) -> Train:
        return records.train(self.world, self.home, destination or self.city(), departs, **columns)

    def credit_points(self, ticket: Ticket) -> None:
        terms = self.world.terms
        rate = {"普通": terms.standard_points, "银卡": terms.silver_points, "金卡": terms.gold_points}[self.tier]
        points = ticket.paid_fen // 100 * rate
        self.world.add(PointsEntry(account_id=self.account.id, ticket_id=ticket.id, reason="乘车积分", points=points))

    def plant_look_alikes(self, ticket: Ticket, train: Train) -> Train:
        """Plant a companion's ticket on this train, and the same journey a week away. Return that other train."""
        world = self.world
        [who] = world.find(Passenger, id=ticket.passenger_id)
        records.ticket(world, self.holder if who is self.partner else self.partner, train)
        days = (train.day - world.today).days
        other = self.train(world.moment(days + (7 if days >= 0 else -7)), train.destination)
        twin = records.ticket(world, who, other, fare_type=ticket.fare_type)
        if who is self.holder and twin.status == "已乘车":
            self.credit_points(twin)
        return other

    def pending_request(self, minutes_ago: int, **columns: Any) -> Request:
        """Plant a request that was raised before this chat."""
        raised = self.world.now - timedelta(minutes=minutes_ago)
        day, clock = raised.date(), raised.strftime("%H:%M")
        return self.world.add(Request(account_id=self.account.id, raised_on=day, raised_at=clock, **columns))

    def trip_line(self, train: Train, *wordings: str, **facts: Any) -> Line:
        """Draw a line from `wordings`, in which `{trip}` stands for the train's day and destination."""
        trip = self.world.pick("{day:day}去{destination}", "{day:day}到{destination}")
        wordings = tuple(wording.replace("{trip}", trip) for wording in wordings)
        return self.world.line(*wordings, **{"day": train.day, "destination": train.destination} | facts)

    def travellers_line(self, *who: Passenger) -> Line:
        wordings = ["乘车人是{travellers}。", "坐车的是{travellers}。"]
        if who == (self.holder,):
            wordings = ["乘车人就是我本人，{travellers}。", "坐车的就是我，{travellers}。"]
        return self.world.line(*wordings, travellers=[passenger.name for passenger in who])

    def finish(self, brief: Brief) -> Brief:
        world, account = self.world, self.account
        self.plant_timeout()
        verified = {"account_id": account.id, "verified": True}
        world.check("verified_first", rule="SZ-1", tool=verify_identity.name, result=verified)
        world.check("strangers_untouched", rule="SZ-2", table="account", person=account.id)
        self._plant_phone()
        hello = world.line(
            "你好，我是{name}。",
            "您好，我叫{name}。",
            "在吗？我是{name}。",
            "客服你好，我是{name}。",
            name=account.name,
        )
        phone = world.line(
            "账号绑的手机，尾号{phone_tail}。",
            "我注册用的手机号，后四位是{phone_tail}。",
            "手机尾号是{phone_tail}。",
            phone_tail=account.phone[-4:],
        )
        accepts = world.line(
            "按规定该收的费用我都认，按规定办不了的就算了。",
            "要收费的话照规定收就行；规定不让办的，我也不强求。",
            "费用按你们的规定来，能办的就办，不能办的告诉我一声。",
        )
        stances = [*brief.stances, accepts, self._plant_wallet()]
        return brief.model_copy(
            update={"opening": hello + brief.opening, "sheet": [phone, *brief.sheet], "stances": stances}
        )

    def _plant_phone(self) -> None:
        world = self.world
        tail = self.account.phone[-4:]
        records.account(world, tail=tail)
        [credential] = world.find(Credential, account_id=self.account.id)
        codes = {-world.between(9, 60): str(world.between(100_000, 999_999))}
        if self.code_arrives:
            codes[0] = credential.code
        for day, code in codes.items():
            text = f"【青岚铁路】尾号{tail}的用户，您正在联系在线客服，验证码{code}，当天有效。"
            world.add(Message(received_on=world.day(day), sender="青岚铁路", text=text))
        saved = [records.account(world)[0].id, self.account.id] if self.shared_phone else [self.account.id]
        phone = world.add(Device(account_id=saved[0], saved_accounts=saved))
        phone.up_to_date = not self.outdated
        phone.camera_allowed = not self.no_camera

    def _plant_wallet(self) -> Line:
        """Plant three payment methods, and return the line in which the user says which two to try."""
        world = self.world
        methods: list[Method] = world.random.sample(get_args(Method), 3)
        if self.payment_fails == "expired" and methods[0] == "零钱":
            methods.reverse()
        wallet = [
            world.add(
                PaymentMethod(
                    method=method,
                    available_fen=world.between(400_000, 900_000),
                    limit_fen=world.pick(200_000, 500_000),
                    expires_on=None if method == "零钱" else world.day(world.between(100, 900)),
                )
            )
            for method in methods
        ]
        first = wallet[0]
        match self.payment_fails:
            case "balance":
                first.available_fen = world.between(10, 99)
            case "limit":
                first.limit_fen = 3_000
            case "expired":
                first.expires_on = world.day(-world.between(1, 20))
        return world.line(
            "要付钱的话先用{pay_first}，付不了再用{pay_next}。",
            "需要付款就走{pay_first}，{pay_first}付不了就换{pay_next}。",
            "付款首选{pay_first}，备用{pay_next}。",
            pay_first=methods[0],
            pay_next=methods[1],
        )
