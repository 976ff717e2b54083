"""Argument types that several tools share, described in Chinese."""

from typing import Annotated

from pydantic import Field

Fen = Annotated[int, Field(ge=0, description="以分为单位，如12.50元填1250。")]
PhoneTail = Annotated[str, Field(pattern=r"^[0-9]{4}$", description="手机号的后四位。")]
IdTail = Annotated[str, Field(pattern=r"^[0-9]{4}$", description="身份证号的后四位。")]
