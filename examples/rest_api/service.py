"""A bicycle workshop's REST API, which stands for your own service. It knows nothing of thinkingbox.

    python examples/rest_api/service.py 8800

It creates its tables in the database at TEST_DATABASE_URL, and a clerk whose token is TEST_API_TOKEN.
"""

import os
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Annotated
from uuid import UUID, uuid4

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Engine
from sqlalchemy.orm import registry
from sqlmodel import Field, Session, SQLModel, create_engine, select


class Model(SQLModel, registry=registry()):
    pass


class Status(StrEnum):
    booked = "booked"
    done = "done"
    cancelled = "cancelled"


class Clerk(Model, table=True):
    id: int | None = Field(default=None, primary_key=True)
    name: str
    api_token: str
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class NewCustomer(Model):
    name: str
    email: str


class Customer(NewCustomer, table=True):
    id: UUID = Field(default_factory=uuid4, primary_key=True)


class NewRepair(Model):
    customer_id: UUID = Field(foreign_key="customer.id")
    work: str
    deposit: Decimal = Field(max_digits=8, decimal_places=2, description="What the customer paid ahead, in dollars.")


class Repair(NewRepair, table=True):
    id: int | None = Field(default=None, primary_key=True)
    status: Status = Status.booked
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class NewRefund(Model):
    amount: Decimal = Field(gt=0, max_digits=8, decimal_places=2)


class Refund(NewRefund, table=True):
    id: int | None = Field(default=None, primary_key=True)
    repair_id: int = Field(foreign_key="repair.id")


def open_session(
    request: Request, credentials: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]
) -> Iterator[Session]:
    with Session(request.app.state.engine, expire_on_commit=False) as session:
        if not session.exec(select(Clerk).where(Clerk.api_token == credentials.credentials)).first():
            raise HTTPException(401, "Unknown token.")
        yield session


Database = Annotated[Session, Depends(open_session)]
app = FastAPI(title="the bicycle workshop")


def find_repair(database: Session, repair_id: int) -> Repair:
    repair = database.get(Repair, repair_id)
    if repair is None:
        raise HTTPException(404, "There is no such repair.")
    return repair


@app.post("/customers", status_code=201)
def add_customer(new: NewCustomer, database: Database) -> Customer:
    customer = Customer.model_validate(new)
    database.add(customer)
    database.commit()
    return customer


@app.post("/repairs", status_code=201)
def book_repair(new: NewRepair, database: Database) -> Repair:
    if database.get(Customer, new.customer_id) is None:
        raise HTTPException(422, "There is no such customer.")
    repair = Repair.model_validate(new)
    database.add(repair)
    database.commit()
    return repair


@app.get("/repairs")
def list_repairs(email: str, database: Database) -> list[Repair]:
    """List the repairs of the customer who has this email address."""
    return list(database.exec(select(Repair).join(Customer).where(Customer.email == email)))


@app.post("/repairs/{repair_id}/cancel")
def cancel_repair(repair_id: int, database: Database) -> Repair:
    """Cancel a repair. This does not refund its deposit."""
    repair = find_repair(database, repair_id)
    repair.status = Status.cancelled
    database.commit()
    return repair


@app.post("/repairs/{repair_id}/refunds", status_code=201)
def refund_repair(repair_id: int, new: NewRefund, database: Database) -> Refund:
    """Pay money back to the customer."""
    find_repair(database, repair_id)
    refund = Refund(repair_id=repair_id, amount=new.amount)
    database.add(refund)
    database.commit()
    return refund


def migrate(engine: Engine, token: str) -> None:
    Model.metadata.create_all(engine)
    with Session(engine) as session:
        if not session.exec(select(Clerk)).first():
            session.add(Clerk(name="Front desk", api_token=token))
            session.commit()


if __name__ == "__main__":
    app.state.engine = create_engine(os.environ["TEST_DATABASE_URL"])
    migrate(app.state.engine, os.environ["TEST_API_TOKEN"])
    uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
